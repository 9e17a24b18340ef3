#include "kubectl-mpijob/explain/cause.h"

#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "rules/launch/log/signature.h"

enum { INDENT = 2, WIDEST_ID = 24, EXAMPLE_COLUMN = 7 };

typedef LIST(const struct signature *) signature_list;

static signature_list signatures_of(struct arena *arena, enum cause_id id)
{
	signature_list found = {0};
	for (size_t i = 0; signature_at(i); i++)
		if (signature_has_cause(signature_at(i)) && signature_at(i)->cause == id)
			PUSH(arena, found, signature_at(i));
	return found;
}

static const char *in_general(struct arena *arena, const char *text)
{
	return text ? signature_text(arena, text, (label_set){0}) : NULL;
}

static void add_signatures(struct arena *arena, struct node *cause, enum cause_id id)
{
	struct node *list = node_add(cause, "signatures", node_new(arena, NODE_LIST));
	signature_list signatures = signatures_of(arena, id);
	EACH(signature, signatures) {
		struct node *item = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_text(arena, item, "id", signature->id);
		node_add_text(arena, item, "programs", signature->programs);
		node_add(item, "recorded", node_new_boolean(arena, signature->is_recorded));
		node_add_text(arena, item, "example", signature->example);
		node_add_text(arena, item, "message", in_general(arena, signature->message));
		node_add_text(arena, item, "why", signature->why);
		node_add_text(arena, item, "fix", in_general(arena, signature->fix));
		node_add_text(arena, item, "dockerfile", in_general(arena, signature->dockerfile));
	}
}

static void print_signature(struct page *page, struct arena *arena,
                            const struct signature *signature)
{
	page_end_line(page);
	page_line(page, TONE_STRONG, 0, "From %s%s:", signature->programs,
	          signature->is_recorded ? "" : " (not yet seen from the real program)");
	page_line(page, TONE_FAINT, 2 * (size_t)INDENT, "%s", signature->example);
	page_line(page, TONE_PLAIN, INDENT, "Means: %s; %s.", in_general(arena, signature->message),
	          signature->why);
	page_line(page, TONE_PLAIN, INDENT, "Fix: %s.", in_general(arena, signature->fix));
	if (signature->dockerfile)
		page_block(page, TONE_PLAIN, 2 * (size_t)INDENT, in_general(arena, signature->dockerfile));
}

static void print_as_json(struct arena *arena, enum cause_id first, enum cause_id end)
{
	struct node *document = node_new(arena, NODE_MAP),
				*list = node_add(document, "causes", node_new(arena, NODE_LIST));
	for (enum cause_id id = first; id < end; id++) {
		const struct cause_info *info = cause_info(id);
		struct node *item = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_text(arena, item, "id", info->id);
		node_add_texts(arena, item, "stages", text_split(arena, info->stages, " "));
		node_add_text(arena, item, "summary", info->summary);
		node_add_text(arena, item, "why", info->why);
		node_add_text(arena, item, "remedy", info->remedy);
		node_add_text(arena, item, "bad", info->bad);
		node_add_text(arena, item, "good", info->good);
		if (id >= FIRST_LAUNCH_CAUSE)
			add_signatures(arena, item, id);
	}
	json_print(document, JSON_INDENTED);
}

static void print_example(struct page *page, enum tone tone, const char *label, const char *text)
{
	page_add(page, tone, "%s", label);
	page_pad(page, EXAMPLE_COLUMN);
	page_line(page, TONE_PLAIN, EXAMPLE_COLUMN, "%s", text);
}

void explain_cause(struct arena *arena, enum cause_id id, bool as_json)
{
	if (as_json) {
		print_as_json(arena, id, id + 1);
		return;
	}
	const struct cause_info *info = cause_info(id);
	string_list stages = text_split(arena, info->stages, " ");
	struct page page = page_for(stdout);
	page_line(&page, TONE_STRONG, 0, "%s: %s", info->id, info->summary);
	page_line(&page, TONE_FAINT, 0, "a cause, at the %s stage",
	          text_join(arena, stages, " or ", stages.count));
	page_end_line(&page);
	page_line(&page, TONE_PLAIN, 0, "%s", info->why);
	page_end_line(&page);
	page_line(&page, TONE_PLAIN, 0, "%s", info->remedy);
	page_end_line(&page);
	print_example(&page, TONE_BAD, "Wrong:", info->bad);
	print_example(&page, TONE_GOOD, "Right:", info->good);
	signature_list signatures = signatures_of(arena, id);
	EACH(signature, signatures)
		print_signature(&page, arena, signature);
	page_print(&page, stdout);
}

void explain_cause_list(struct arena *arena, bool as_json)
{
	if (as_json) {
		print_as_json(arena, 0, CAUSE_COUNT);
		return;
	}
	struct page page = page_for(stdout);
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
		if (stage)
			page_end_line(&page);
		page_line(&page, TONE_STRONG, 0, "%s", stage_name(stage));
		for (enum cause_id id = 0; id < CAUSE_COUNT; id++) {
			if (!text_among(stage_name(stage), cause_info(id)->stages))
				continue;
			page_pad(&page, INDENT);
			page_add(&page, TONE_PLAIN, "%s", cause_info(id)->id);
			page_line(&page, TONE_PLAIN, INDENT + WIDEST_ID, "%s", cause_info(id)->summary);
		}
	}
	page_print(&page, stdout);
}
