/* The Volcano scheduler's configuration, a YAML text inside a ConfigMap, and its flags. */

#include <string.h>

#include "core/base/text.h"
#include "core/document/yaml_tree.h"
#include "rules/review/choices.h"
#include "rules/volcano/arguments.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/survey.h"
#include "rules/volcano/lint/webhook_switches.h"
#include "rules/volcano/scheduler.h"

#define KEEPS_OLD "so the scheduler keeps its previous configuration"

static const struct rule refused_config = {
	.id = "bad-scheduler-config",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "the Volcano scheduler cannot load this configuration",
	.why = "The API server stores any text in a ConfigMap. The scheduler logs one line about bad "
		   "YAML, a value of the wrong type, an unknown action, or proportion in one tier with "
		   "hierarchical drf, and goes on with its previous or built-in configuration. v1.12 and "
		   "v1.13 skip an unknown action instead.",
	.bad = EXAMPLE_SCHEDULER("alocate", "proportion"),
	.good = EXAMPLE_SCHEDULER("allocate", "proportion"),
};

static const struct rule ignored_setting = {
	.id = "ignored-scheduler-setting",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "the Volcano scheduler passes over this plugin, key or value",
	.why = "Unknown plugins and keys are ignored, and keys are case-sensitive: some switches "
		   "start with \"enable\" and others with \"enabled\". A plugin whose name is like none "
		   "of Volcano's may be your own, and gets only a note.",
	.bad = EXAMPLE_SCHEDULER("allocate", "capacity, enabledHierarchy: true"),
	.good = EXAMPLE_SCHEDULER("allocate", "capacity, enableHierarchy: true"),
};

static const struct rule missing_step = {
	.id = "incomplete-scheduler-config",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "the Volcano scheduler lacks an action or plugin that jobs depend on",
	.why = "Without allocate no pod is placed, nor without enqueue up to v1.6; both are errors. "
		   "Without the gang plugin a job can start in part, and without predicates the scheduler "
		   "ignores selectors, affinity and taints.",
	.bad = EXAMPLE_SCHEDULER("backfill", "proportion"),
	.good = EXAMPLE_SCHEDULER("allocate, backfill", "proportion"),
};

static const struct rule plugin_conflict = {
	.id = "conflicting-scheduler-plugins",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "two of the Volcano scheduler's plugins work against each other",
	.why = "proportion and capacity are two ways to share the cluster; with both, a job must pass "
		   "both, and weights cap what deserved promises. overcommit always votes on enqueue, so "
		   "a queue plugin in a later tier is never asked.",
	.bad = EXAMPLE_SCHEDULER("allocate", "proportion}, {name: capacity"),
	.good = EXAMPLE_SCHEDULER("allocate", "capacity"),
};

static const struct rule fatal_argument_rule = {
	.id = "fatal-plugin-argument",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "a plugin's argument makes the Volcano scheduler exit",
	.why =
		"Some plugins end the process over an argument of the wrong type, such as a quoted number, "
		"or over two ways to share a GPU. The scheduler then crashes again at each start, and no "
		"job in the cluster is placed. Which arguments do this depends on the release.",
	.bad = EXAMPLE_SCHEDULER("allocate", "tdm, arguments: {tdm.evict.period: 60}"),
	.good = EXAMPLE_SCHEDULER("allocate", "tdm, arguments: {tdm.evict.period: 60s}"),
};

rule_set config_rules = {&refused_config, &fatal_argument_rule, &ignored_setting,
                         &missing_step,   &plugin_conflict,     NULL};

/* True for a node of the type, and false for any other; a wrong type is reported. */
static bool expect(struct review *review, const struct node *node, enum node_type type,
                   const char *example)
{
	if (!node || node->type == NODE_NULL || node->type == type)
		return node_is(node, type);
	report(review, &refused_config, node, "%s must be %s, not %s, " KEEPS_OLD,
	       text_or(node->key, node->parent ? "this item" : "the text"), node_type_name(type),
	       node_type_name(node->type));
	hint(review, "write it as in \"%s\"", example);
	return false;
}

static void check_keys(struct review *review, const struct node *map, const char *keys)
{
	EACH_CHILD(member, map) {
		if (text_among(member->key, keys))
			continue;
		report_key(review, &ignored_setting, member, "the scheduler ignores the key \"%s\" here",
		           member->key);
		hint_choices(review, member->key, keys);
	}
}

static void require_action(struct review *review, const struct node *actions, string_list names,
                           const char *name)
{
	if (string_list_has(names, name))
		return;
	report(review, &missing_step, actions, "without the action \"%s\", Volcano %s starts no job",
	       name, volcano_release_text(review))
		->severity = SEVERITY_ERROR;
	hint(review, "the usual actions are \"enqueue, allocate, backfill\"");
}

static void check_actions(struct review *review, const struct node *root)
{
	static const char usual[] = "actions: enqueue, allocate, backfill";
	const struct node *actions = node_get(root, "actions");
	size_t before = review->findings.count;
	if (actions && !expect(review, actions, NODE_STRING, usual))
		return;
	bool skips = volcano_scheduler_has(review, SKIPS_UNKNOWN_ACTIONS);
	const char *text = text_or(node_string(actions), "");
	string_list names = text_split(review->arena, text, ",");
	size_t commas = 0;
	for (const char *letter = text; *letter; letter++)
		commas += *letter == ',';
	if (names.count <= commas && !skips) {
		report(review, &refused_config, actions ? actions : root, "%s, " KEEPS_OLD,
		       names.count ? "a comma has no action beside it" : "there are no actions");
		hint(review, "write them as in \"%s\"", usual);
	}
	const char *rest = text;
	EACH(name, names) {
		rest = strstr(rest, name);
		if (release_has_name(volcano_actions, name, review_release(review, PROJECT_VOLCANO)))
			continue;
		struct finding *finding =
			report(review, &refused_config, actions, "Volcano %s has no action \"%s\", %s",
		           volcano_release_text(review), name, skips ? "and skips it" : KEEPS_OLD);
		if (actions && actions->at.line == actions->end.line)
			finding->at.column += (int)(rest - text) + !!(actions->flags & NODE_QUOTED);
		hint_volcano_name(review, volcano_actions, name);
	}
	if (review->findings.count > before)
		return;
	require_action(review, actions ? actions : root, names, "allocate");
	if (!volcano_scheduler_has(review, ALLOCATE_CAN_ENQUEUE) && names.count)
		require_action(review, actions, names, "enqueue");
}

static void check_overcommit_factor(struct review *review, const struct node *factor)
{
	if (!factor || factor->type == NODE_LIST || factor->type == NODE_MAP)
		return;
	quantity value;
	bool is_unread =
		(factor->type == NODE_STRING && volcano_scheduler_has(review, IGNORES_QUOTED_FACTOR)) ||
		(factor->type == NODE_INT && !strchr(factor->text, '.') &&
	     volcano_scheduler_has(review, IGNORES_INTEGER_FACTOR));
	if (!is_unread && quantity_of_node(factor, &value) && value >= QUANTITY_ONE)
		return;
	report(review, &ignored_setting, factor, "this overcommit-factor is ignored, and 1.2 is used");
	hint(review, "write an unquoted number of at least 1.0, with a decimal point");
}

static void check_plugin_field(struct review *review, const char *plugin, const struct node *field)
{
	if (!release_has_name(plugin_fields, field->key, review_release(review, PROJECT_VOLCANO))) {
		report_key(review, &ignored_setting, field, "Volcano %s ignores the key \"%s\" of a plugin",
		           volcano_release_text(review), field->key);
		if (text_starts(field->key, "enable") || text_starts(field->key, "Enable") ||
		    choice_meant(review->arena, field->key, "name arguments"))
			hint_volcano_name(review, plugin_fields, field->key);
		else
			hint(review, "a plugin's own settings go under \"arguments\"");
	} else if (text_equal(field->key, "arguments")) {
		if (!expect(review, field, NODE_MAP, "arguments: {binpack.weight: 10}"))
			return;
		if (text_equal(plugin, "overcommit"))
			check_overcommit_factor(review, node_get(field, "overcommit-factor"));
		const struct node *misplaced = node_get(field, "enableHierarchy");
		if (misplaced && text_among(plugin, "capacity drf")) {
			report_key(review, &ignored_setting, misplaced,
			           "enableHierarchy is ignored among the arguments");
			hint(review, "move it up beside the plugin's name");
		}
	} else if (!text_equal(field->key, "name") &&
	           expect(review, field, NODE_BOOL, "enableJobOrder: false") && field->boolean &&
	           text_equal(field->key, "enableHierarchy") &&
	           (text_equal(plugin, "proportion") ||
	            (text_equal(plugin, "capacity") &&
	             !volcano_scheduler_has(review, HAS_HIERARCHY)))) {
		report_key(review, &ignored_setting, field, "the %s plugin of Volcano %s has no hierarchy",
		           plugin, volcano_release_text(review));
		hint(review, "queue trees need the capacity plugin of v1.11 or later");
	}
}

static void check_arguments(struct review *review, const struct plugin *plugin)
{
	struct version release = review_release(review, PROJECT_VOLCANO);
	const struct node *arguments = node_get(plugin->entry, "arguments");
	if (!node_is(arguments, NODE_MAP))
		return;
	struct fatal_setting fatal = fatal_argument(review->arena, plugin, release);
	if (fatal.what) {
		report(review, &fatal_argument_rule, fatal.node, "%s, so the scheduler of Volcano %s exits",
		       fatal.what, volcano_release_text(review));
		hint(review, "%s", fatal.remedy);
	}
	EACH_CHILD(argument, arguments) {
		const char *wanted = ignored_argument_wants(plugin, argument, release);
		if (argument->type >= NODE_LIST && volcano_setup_has(release, ARGUMENTS_ARE_TEXT)) {
			expect(review, argument, NODE_STRING, "binpack.resources: nvidia.com/gpu, cpu");
		} else if (wanted) {
			report(review, &ignored_setting, argument, "Volcano %s ignores %s, which is not %s",
			       volcano_release_text(review), argument->key, wanted);
			hint(review, "write %s, without quotes", wanted);
		}
	}
}

static void check_plugin(struct review *review, const struct node *entry)
{
	const struct node *name = node_get(entry, "name");
	EACH_CHILD(field, entry)
		check_plugin_field(review, node_string(name), field);
	if (!node_string(name))
		return;
	if (release_has_name(volcano_plugins, name->text, review_release(review, PROJECT_VOLCANO))) {
		check_arguments(review, &(struct plugin){.name = name->text, .entry = entry});
		return;
	}
	struct finding *finding =
		report(review, &ignored_setting, name, "Volcano %s has no plugin \"%s\", and ignores it",
	           volcano_release_text(review), name->text);
	for (const struct released_name *known = volcano_plugins; known->name; known++) {
		if (text_equal(known->name, name->text) ||
		    choice_meant(review->arena, name->text, known->name)) {
			hint_volcano_name(review, volcano_plugins, name->text);
			return;
		}
	}
	finding->severity = SEVERITY_NOTE;
	hint(review, "remove it, unless your scheduler is built or started with that plugin");
}

static struct scheduler_config check_tiers(struct review *review, const struct node *tiers)
{
	static const char example[] = "tiers: [{plugins: [{name: gang}]}]";
	struct scheduler_config listed = {0};
	size_t level = 0;
	EACH_CHILD(tier, expect(review, tiers, NODE_LIST, example) ? tiers : NULL) {
		level++;
		if (!expect(review, tier, NODE_MAP, example))
			continue;
		check_keys(review, tier, "plugins");
		const struct node *plugins = node_get(tier, "plugins");
		EACH_CHILD(entry, expect(review, plugins, NODE_LIST, example) ? plugins : NULL) {
			if (!expect(review, entry, NODE_MAP, "- name: gang"))
				continue;
			check_plugin(review, entry);
			PUSH(review->arena, listed.plugins,
			     (struct plugin){node_text(entry, "name"), level, entry});
		}
	}
	return listed;
}

static void check_conflicts(struct review *review, const struct scheduler_config *config)
{
	const struct plugin *proportion = config_plugin(config, "proportion");
	const struct plugin *capacity = config_plugin(config, "capacity");
	const struct plugin *overcommit = config_plugin(config, "overcommit");
	const struct plugin *drf = config_plugin(config, "drf");
	const struct plugin *sharer = proportion ? proportion : capacity;
	if (proportion && plugin_is_hierarchical(drf) && drf->tier == proportion->tier) {
		report(review, &refused_config, node_get(drf->entry, "enableHierarchy"),
		       "hierarchical drf shares a tier with proportion, " KEEPS_OLD);
		hint(review, "remove proportion");
	} else if (proportion && capacity) {
		report(review, &plugin_conflict, node_get(GREATER(proportion, capacity)->entry, "name"),
		       "proportion and capacity are both on, so every job must pass the limits of both");
		hint(review, "keep proportion to share by weight, or capacity to share by deserved");
	} else if (sharer && plugin_enables(overcommit, "enableJobEnqueued") &&
	           overcommit->tier < sharer->tier) {
		report(
			review, &plugin_conflict, node_get(overcommit->entry, "name"),
			"overcommit is in an earlier tier than %s, so queue limits are not tested at enqueue",
			sharer->name);
		hint(review, "put the two in one tier");
	}
}

static void require_plugin(struct review *review, const struct node *root,
                           const struct scheduler_config *config, const char *name,
                           const char *effect)
{
	if (config_plugin(config, name))
		return;
	report_key(review, &missing_step, node_nearest(root, "tiers"), "without the %s plugin, %s",
	           name, effect);
	hint(review, "add \"- name: %s\" to a tier's plugins", name);
}

static bool is_quiet_since(const struct review *review, size_t first)
{
	for (size_t i = first; i < review->findings.count; i++)
		if (review->findings.items[i]->severity != SEVERITY_NOTE)
			return false;
	return true;
}

static void check_document(struct review *review, const struct node *root)
{
	size_t before = review->findings.count;
	check_keys(review, root, "actions tiers configurations metrics");
	if (node_get(root, "actions") || is_quiet_since(review, before))
		check_actions(review, root);
	struct scheduler_config config = check_tiers(review, node_get(root, "tiers"));
	check_conflicts(review, &config);
	if (is_quiet_since(review, before)) {
		require_plugin(review, root, &config, "gang", "a job can start with pods missing");
		require_plugin(review, root, &config, "predicates", "selectors and taints are ignored");
	}
	const struct node *settings = node_get(root, "configurations");
	static const char example[] = "configurations: [{name: allocate, arguments: {}}]";
	EACH_CHILD(item, expect(review, settings, NODE_LIST, example) ? settings : NULL)
		if (expect(review, item, NODE_MAP, example))
			check_keys(review, item, "name arguments");
}

/* The tree does not keep a block's indentation, so columns assume the usual two spaces. */
static void move_into_file(struct finding *finding, const struct node *text)
{
	struct position inner = finding->at;
	finding->node = text;
	finding->at = text->key_at;
	if (text->flags & NODE_BLOCK_SCALAR && inner.line)
		finding->at = (struct position){LESSER(text->at.line + inner.line, text->end.line),
		                                text->key_at.column + 1 + inner.column};
}

static void check_text(struct review *review, const struct node *text)
{
	size_t before = review->findings.count;
	struct yaml_notes notes = {0};
	const struct node *root = yaml_tree_parse(
		review->arena, (struct yaml_text){.bytes = text->text, .length = strlen(text->text)},
		&notes);
	if (notes.fault.message) {
		report(review, &refused_config, text, "this is not valid YAML, " KEEPS_OLD ": %s",
		       notes.fault.message)
			->at = notes.fault.at;
		hint(review, "%s", text_or(notes.fault.hint, "check the indentation"));
	} else if (expect(review, root, NODE_MAP, "actions: enqueue, allocate, backfill")) {
		check_document(review, root);
	}
	for (size_t i = before; i < review->findings.count; i++)
		move_into_file(review->findings.items[i], text);
}

void check_scheduler_config(struct review *review)
{
	EACH_CHILD(text, node_get(review->root, "data"))
		if (is_scheduler_config_key(text->key) && node_string(text))
			check_text(review, text);
}

void check_scheduler_flags(struct review *review)
{
	const struct deployment *deployment = AS(deployment, review->object);
	if (deployment->component != COMPONENT_VOLCANO_SCHEDULER || deployment->words_are_opaque)
		return;
	struct node_selector_flag flag = node_selector_flag(review->arena, deployment);
	if (!flag.ignored)
		return;
	const struct node *container = node_item(
		node_find(review->root, "spec.template.spec.containers"), deployment->container_index);
	const struct node *at = container;
	EACH_CHILD(word, node_get(container, "args"))
		if (text_contains(node_string(word), flag.ignored))
			at = word;
	report(review, &ignored_setting, at, "the scheduler ignores \"%s\" in --node-selector%s",
	       flag.ignored, flag.labels.count ? "" : ", and so uses every node");
	hint(review, "write each item as key:value, with a colon");
}
