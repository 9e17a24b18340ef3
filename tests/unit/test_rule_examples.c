/*
 * Every rule is explained; its bad example raises it, and its good one raises nothing loud. Both
 * hold in a template too.
 */

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
/* core/failure.h has a function of this name. */
#undef fail

#include "core/base/text.h"
#include "core/document/json.h"
#include "lint/check/check.h"
#include "lint/check/context.h"
#include "rules/catalog/catalog.h"

#define FAIL_WITH(...) (print_error(__VA_ARGS__), _fail(__FILE__, __LINE__))

static const char mpijob[] =
	"apiVersion: kubeflow.org/v2beta1\n"
	"kind: MPIJob\n"
	"metadata: {name: train}\n"
	"spec:\n"
	"  mpiReplicaSpecs:\n"
	"    Launcher:\n"
	"      replicas: 1\n"
	"      template:\n"
	"        spec:\n"
	"          containers:\n"
	"          - name: launcher\n"
	"            image: registry.example.com/train:1.0\n"
	"            command: [mpirun, --allow-run-as-root, -np, '2', python, train.py]\n"
	"    Worker:\n"
	"      replicas: 2\n"
	"      template:\n"
	"        spec:\n"
	"          containers:\n"
	"          - {name: worker, image: 'registry.example.com/train:1.0'}\n";

static const char vcjob[] = "apiVersion: batch.volcano.sh/v1alpha1\n"
							"kind: Job\n"
							"metadata: {name: train}\n"
							"spec:\n"
							"  tasks:\n"
							"  - name: worker\n"
							"    replicas: 2\n"
							"    template:\n"
							"      spec:\n"
							"        restartPolicy: Never\n"
							"        containers:\n"
							"        - {name: worker, image: 'registry.example.com/train:1.0'}\n";

static const struct {
	const char *job, *pointer;
} frames[] = {
	[IN_MPIJOB] = {mpijob, ""},
	[IN_MPIJOB_SPEC] = {mpijob, "/spec"},
	[IN_WORKER_POD] = {mpijob, "/spec/mpiReplicaSpecs/Worker/template/spec"},
	[IN_WORKER_CONTAINER] = {mpijob, "/spec/mpiReplicaSpecs/Worker/template/spec/containers/0"},
	[IN_LAUNCHER_CONTAINER] = {mpijob, "/spec/mpiReplicaSpecs/Launcher/template/spec/containers/0"},
	[IN_VCJOB_SPEC] = {vcjob, "/spec"},
};

static struct node *parse(struct arena *arena, const char *text)
{
	struct manifest manifest = manifest_parse(arena, text, strlen(text));
	if (manifest.notes.fault.message || manifest.documents.count != 1)
		FAIL_WITH("not one YAML document:\n%s\n", text);
	return manifest.documents.items[0];
}

/* Maps are merged, and anything else is replaced. */
static void merge(struct arena *arena, struct node *into, const struct node *keys)
{
	EACH_CHILD(member, keys) {
		struct node *present = (struct node *)node_member(into, member->key);
		if (node_is(present, NODE_MAP) && member->type == NODE_MAP)
			merge(arena, present, member);
		else
			node_set(into, member->key, node_copy(arena, member));
	}
}

static const char *expand(struct arena *arena, enum example_frame frame, const char *example)
{
	if (frame == IN_FILE)
		return example;
	struct node *job = parse(arena, frames[frame].job);
	merge(arena, (struct node *)node_at_pointer(job, frames[frame].pointer), parse(arena, example));
	return json_text(arena, job);
}

static finding_list lint_text(struct arena *arena, const struct rule *rule, const char *text)
{
	struct lint_config config = {0};
	struct checker checker = {.config = &config, .tables = builtin_tables()};
	string_list choices = text_split(arena, rule->release, " ,");
	EACH(choice, choices) {
		struct failure failure;
		string_list sides = text_split(arena, choice, "=");
		assert_int_equal(sides.count, 2);
		assert_true(
			release_choose(&checker.setting.releases, sides.items[0], sides.items[1], &failure));
	}
	struct input input = {.path = "example.yaml",
	                      .is_named = true,
	                      .has_context = true,
	                      .held = {text, strlen(text)}};
	gather_context(arena, &checker, (input_list){&input, 1, 1});
	return check_text(arena, &checker, &input, input.held).findings;
}

static finding_list lint_example(struct arena *arena, const struct rule *rule, const char *example)
{
	return lint_text(arena, rule, expand(arena, rule->frame, example));
}

static bool raises(finding_list findings, const struct rule *rule)
{
	EACH(finding, findings)
		if (finding->rule == rule)
			return true;
	return false;
}

/* What a template does to one node of an example. */
enum veil { PLACEHOLDER, INCLUDE, CONDITION, UNKNOWN_KEY, VEIL_COUNT };

struct veiling {
	struct arena *arena;
	const struct node *node; /* or NULL for every image */
	enum veil veil;
	struct buffer text;
};

static void write_children(struct veiling *veiling, const struct node *parent, int indent)
{
	EACH_CHILD(node, parent) {
		bool is_chosen = veiling->node ? node == veiling->node : text_equal(node->key, "image");
		enum veil veil = is_chosen ? veiling->veil : VEIL_COUNT;
		const char *key = json_text(veiling->arena, node_new_string(veiling->arena, node->key));
		if (veil == INCLUDE) {
			buffer_printf(&veiling->text, "{{- include \"it\" . | nindent %d }}\n", indent);
			continue;
		}
		buffer_printf(&veiling->text, "%s%*s%s%s", veil == CONDITION ? "{{- if .it }}\n" : "",
		              indent, "",
		              !node->key            ? "-"
		              : veil == UNKNOWN_KEY ? "{{ .it }}"
		                                    : key,
		              node->key ? ":" : "");
		if (veil == PLACEHOLDER || !node->first) {
			buffer_printf(&veiling->text, " %s\n",
			              veil == PLACEHOLDER ? "{{ .it }}" : json_text(veiling->arena, node));
		} else {
			buffer_add_char(&veiling->text, '\n');
			write_children(veiling, node, indent + 2);
		}
		buffer_add_text(&veiling->text, veil == CONDITION ? "{{- end }}\n" : "");
	}
}

static const char *veiled(struct arena *arena, document_list documents, const struct node *node,
                          enum veil veil)
{
	struct veiling veiling = {.arena = arena, .node = node, .veil = veil};
	EACH(root, documents) {
		buffer_add_text(&veiling.text, "---\n");
		write_children(&veiling, root, 0);
	}
	return buffer_finish(&veiling.text, arena);
}

static int veil_each_below(const struct rule *rule, document_list documents,
                           const struct node *parent)
{
	int alarms = 0;
	EACH_CHILD(node, parent) {
		for (enum veil veil = 0; veil < VEIL_COUNT; veil++) {
			struct arena arena = {0};
			finding_list findings = lint_text(&arena, rule, veiled(&arena, documents, node, veil));
			EACH(finding, findings) {
				if (finding->severity == SEVERITY_NOTE)
					continue;
				print_error("veil %d on %s raises %s: %s\n", veil, node_path(&arena, node),
				            finding->rule->id, finding->message);
				alarms++;
			}
			arena_release(&arena);
		}
		alarms += veil_each_below(rule, documents, node);
	}
	return alarms;
}

static document_list documents_of(struct arena *arena, const struct rule *rule, const char *example)
{
	const char *text = expand(arena, rule->frame, example);
	return manifest_parse(arena, text, strlen(text)).documents;
}

/* A template that can print the good example must raise nothing. */
static void check_in_templates(struct arena *arena, const struct rule *rule)
{
	document_list good = documents_of(arena, rule, rule->good);
	int alarms = 0;
	EACH(root, good)
		alarms += veil_each_below(rule, good, root);
	assert_int_equal(alarms, 0);
	document_list bad = documents_of(arena, rule, rule->bad);
	if (raises(lint_text(arena, rule, veiled(arena, bad, NULL, VEIL_COUNT)), rule) &&
	    !raises(lint_text(arena, rule, veiled(arena, bad, NULL, PLACEHOLDER)), rule))
		FAIL_WITH("the bad example passes once its images are placeholders\n");
}

static void test_rule(void **state)
{
	const struct rule *rule = *state;
	struct arena arena = {0};
	assert_ptr_equal(catalog_find(rule->id), rule);
	assert_false(text_empty(rule->summary) || text_ends(rule->summary, "."));
	assert_true(text_ends(rule->why, "."));
	assert_false(text_empty(rule->bad) || text_empty(rule->good));

	finding_list findings = lint_example(&arena, rule, rule->bad);
	EACH(finding, findings)
		assert_false(text_empty(finding->hint));
	if (!raises(findings, rule))
		FAIL_WITH("the bad example raises %s\n",
		          findings.count ? findings.items[0]->message : "nothing");

	findings = lint_example(&arena, rule, rule->good);
	EACH(finding, findings)
		if (finding->rule == rule || finding->severity > SEVERITY_NOTE)
			FAIL_WITH("the good example raises %s: %s\n", finding->rule->id, finding->message);
	check_in_templates(&arena, rule);
	arena_release(&arena);
}

int main(void)
{
	struct arena arena = {0};
	rule_list rules = catalog_rules(&arena);
	LIST(struct CMUnitTest) tests = {0};
	EACH(rule, rules)
		PUSH(&arena, tests,
		     (struct CMUnitTest){
				 .name = rule->id, .test_func = test_rule, .initial_state = (void *)rule});
	int failures = _cmocka_run_group_tests("rule examples", tests.items, tests.count, NULL, NULL);
	arena_release(&arena);
	return failures != 0;
}
