#include "kubectl-mpijob/explain/rule.h"

#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "rules/catalog/catalog.h"

enum { EXAMPLE_INDENT = 4, LIST_INDENT = 2, WIDEST_ID = 32 };

/* NULL for an example that is a whole file. */
static const char *frame_caption(enum example_frame frame)
{
	static const char *const captions[] = {
		[IN_MPIJOB] = "an MPIJob with 2 workers",
		[IN_MPIJOB_SPEC] = "the spec of an MPIJob with 2 workers",
		[IN_WORKER_POD] = "the Worker's pod spec",
		[IN_WORKER_CONTAINER] = "the Worker's container",
		[IN_LAUNCHER_CONTAINER] = "the Launcher's container, with 2 workers of 1 slot",
		[IN_VCJOB_SPEC] = "the spec of a Volcano Job with 2 pods",
	};
	return captions[frame];
}

static const char *stage_meaning(enum lint_stage stage)
{
	static const char *const meanings[] = {
		[AT_APPLY] = "kubectl or the API server refuses the file",
		[AT_WEBHOOK] = "Volcano's or Kueue's webhook refuses it",
		[AT_OPERATOR] = "the operator refuses the job, or ignores part of it",
		[AT_POD] = "the operator's pods are refused",
		[AT_SCHEDULING] = "the pods are never admitted or placed",
		[AT_LAUNCH] = "mpirun fails or hangs",
	};
	return meanings[stage];
}

static void print_json(struct arena *arena, rule_list rules)
{
	struct node *document = node_new(arena, NODE_MAP);
	struct node *list = node_add(document, "rules", node_new(arena, NODE_LIST));
	EACH(rule, rules) {
		const char *const members[][2] = {
			{"id", rule->id},
			{"severity", severity_name(rule->severity)},
			{"stage", lint_stage_name(rule->stage)},
			{"stageMeaning", stage_meaning(rule->stage)},
			{"summary", rule->summary},
			{"why", rule->why},
			{"bad", rule->bad},
			{"good", rule->good},
			{"examplesIn", frame_caption(rule->frame)},
			{"examplesRelease", rule->release},
		};
		struct node *item = node_add(list, NULL, node_new(arena, NODE_MAP));
		for (size_t i = 0; i < ARRAY_SIZE(members); i++)
			node_add(item, members[i][0], node_new_string(arena, members[i][1]));
	}
	json_print(document, JSON_INDENTED);
}

void explain_rule(struct arena *arena, const struct rule *rule, bool as_json)
{
	if (as_json) {
		print_json(arena, (rule_list){&rule, 1, 1});
		return;
	}
	struct page page = page_for(stdout);
	page_wrap(&page, TONE_STRONG, LIST_INDENT, "%s: %s", rule->id, rule->summary);
	page_end_line(&page);
	page_add(&page, TONE_FAINT, "%s, at the %s stage", severity_name(rule->severity),
	         lint_stage_name(rule->stage));
	page_end_line(&page);
	page_end_line(&page);
	page_wrap(&page, TONE_PLAIN, 0, "%s", rule->why);
	page_end_line(&page);
	page_end_line(&page);
	page_add(&page, TONE_BAD, "Wrong");
	if (frame_caption(rule->frame))
		page_add(&page, TONE_PLAIN, ", in %s", frame_caption(rule->frame));
	if (rule->release)
		page_wrap(&page, TONE_PLAIN, 0, ", with --release %s", rule->release);
	page_add(&page, TONE_PLAIN, ":");
	page_end_line(&page);
	page_block(&page, TONE_PLAIN, EXAMPLE_INDENT, rule->bad);
	page_end_line(&page);
	page_add(&page, TONE_GOOD, "Right");
	page_add(&page, TONE_PLAIN, ":");
	page_end_line(&page);
	page_block(&page, TONE_PLAIN, EXAMPLE_INDENT, rule->good);
	page_print(&page, stdout);
}

void explain_rule_list(struct arena *arena, bool as_json)
{
	rule_list rules = catalog_rules(arena);
	if (as_json) {
		print_json(arena, rules);
		return;
	}
	struct page page = page_for(stdout);
	const struct rule *previous = NULL;
	EACH(rule, rules) {
		if (!previous || previous->stage != rule->stage) {
			if (previous)
				page_end_line(&page);
			page_add(&page, TONE_STRONG, "%s: %s", lint_stage_name(rule->stage),
			         stage_meaning(rule->stage));
			page_end_line(&page);
		}
		previous = rule;
		page_pad(&page, LIST_INDENT);
		page_add(&page, TONE_PLAIN, "%-*s %-8s", WIDEST_ID, rule->id,
		         severity_name(rule->severity));
		page_wrap(&page, TONE_PLAIN, page.column, "%s", rule->summary);
		page_end_line(&page);
	}
	page_print(&page, stdout);
}
