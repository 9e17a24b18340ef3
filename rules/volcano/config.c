#include "rules/volcano/config.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/yaml_tree.h"
#include "rules/volcano/arguments.h"
#include "rules/volcano/switches.h"

const struct released_name volcano_actions[] = {
	{"enqueue", "1.4+"},
	{"allocate", "1.4+"},
	{"backfill", "1.4+"},
	{"preempt", "1.4+"},
	{"reclaim", "1.4+"},
	{"shuffle", "1.6+"},
	{"elect", "-1.5"},
	{"reserve", "-1.5"},
	{"gangpreempt", "1.15+"},
	{"gangreclaim", "1.15+"},
	{0},
};

const struct released_name volcano_plugins[] = {
	{"priority", "1.4+"},
	{"gang", "1.4+"},
	{"conformance", "1.4+"},
	{"overcommit", "1.4+"},
	{"drf", "1.4+"},
	{"predicates", "1.4+"},
	{"proportion", "1.4+"},
	{"nodeorder", "1.4+"},
	{"binpack", "1.4+"},
	{"sla", "1.4+"},
	{"tdm", "1.4+"},
	{"task-topology", "1.4+"},
	{"numa-aware", "1.4+"},
	{"reservation", "-1.5"},
	{"resourcequota", "1.6+"},
	{"extender", "1.6+"},
	{"usage", "1.6+"},
	{"rescheduling", "1.6+"},
	{"cdp", "1.7+"},
	{"capacity", "1.9+"},
	{"nodegroup", "1.9+"},
	{"deviceshare", "1.9+"},
	{"pdb", "1.9+"},
	{"network-topology-aware", "1.12+"},
	{"resource-strategy-fit", "1.13+"},
	{0},
};

/* What may stand in a plugin's entry in the scheduler's configuration. */
const struct released_name plugin_fields[] = {
	{"name", "1.4+"},
	{"arguments", "1.4+"},
	{"enableJobOrder", "1.4+"},
	{"enableNamespaceOrder", "-1.7"},
	{"enableHierarchy", "1.4+"},
	{"enableJobReady", "1.4+"},
	{"enableJobPipelined", "1.4+"},
	{"enableTaskOrder", "1.4+"},
	{"enablePreemptable", "1.4+"},
	{"enableReclaimable", "1.4+"},
	{"enablePreemptive", "1.9+"},
	{"enableQueueOrder", "1.4+"},
	{"EnabledClusterOrder", "1.4+"},
	{"enablePredicate", "1.4+"},
	{"enableBestNode", "1.4+"},
	{"enableNodeOrder", "1.4+"},
	{"enableTargetJob", "1.4+"},
	{"enableReservedNodes", "1.4+"},
	{"enableJobEnqueued", "1.4+"},
	{"enabledVictim", "1.4+"},
	{"enableJobStarving", "1.4+"},
	{"enabledOverused", "1.8+"},
	{"enabledAllocatable", "1.8+"},
	{"enabledHyperNodeOrder", "1.12+"},
	{"enabledHyperNodeGradient", "1.14+"},
	{"enabledSubJobReady", "1.14+"},
	{"enabledSubJobPipelined", "1.14+"},
	{"enabledSubJobOrder", "1.14+"},
	{0},
};

static const char BUILT_IN[] =
	"actions: enqueue, allocate, backfill\n"
	"tiers:\n"
	"- plugins: [{name: priority}, {name: gang}, {name: conformance}]\n"
	"- plugins: [{name: overcommit}, {name: drf}, {name: predicates}, {name: proportion}]\n";

bool release_has_name(const struct released_name *table, const char *name, struct version release)
{
	while (table->name && !text_equal(table->name, name))
		table++;
	return table->name &&
	       version_within(release_nearest(PROJECT_VOLCANO, release), table->releases);
}

static const char *read_actions(struct arena *arena, const struct node *actions,
                                struct version release, struct scheduler_config *config)
{
	bool skips = volcano_switches(release) & BIT(SKIPS_UNKNOWN_ACTIONS);
	string_list names = text_split(arena, node_string(actions), ",");
	if (!names.count && (!skips || node_count(actions)))
		return "\"actions\" is not a comma-separated string of actions";
	config->written_actions = node_string(actions);
	EACH(name, names) {
		if (release_has_name(volcano_actions, name, release))
			PUSH(arena, config->actions, name);
		else if (!skips)
			return arena_printf(arena, "it has no action \"%s\"", name);
	}
	return NULL;
}

/* A value that does not fit the field's type in Go makes the whole text unreadable. */
static const char *mistyped_field(struct arena *arena, const struct node *entry,
                                  struct version release)
{
	EACH_CHILD(field, entry) {
		enum node_type wanted = text_equal(field->key, "arguments") ? NODE_MAP : NODE_BOOL;
		if (field->type != wanted && field->type != NODE_NULL && !text_equal(field->key, "name") &&
		    release_has_name(plugin_fields, field->key, release))
			return arena_printf(arena, "%s is %s, not %s", field->key, node_type_name(field->type),
			                    node_type_name(wanted));
	}
	EACH_CHILD(argument, node_get(entry, "arguments"))
		if (argument->type >= NODE_LIST && volcano_setup_has(release, ARGUMENTS_ARE_TEXT))
			return arena_printf(arena, "the argument %s is %s", argument->key,
			                    node_type_name(argument->type));
	return NULL;
}

static const char *read_tiers(struct arena *arena, const struct node *tiers, struct version release,
                              struct scheduler_config *config)
{
	if (tiers && tiers->type != NODE_LIST)
		return "\"tiers\" is not a list";
	size_t tier = 0;
	EACH_CHILD(item, tiers) {
		EACH_CHILD(entry, node_get(item, "plugins")) {
			const char *name = node_text(entry, "name");
			if (entry->type != NODE_MAP)
				return "a plugin is not a map with a name";
			const char *mistyped = mistyped_field(arena, entry, release);
			if (mistyped)
				return mistyped;
			if (release_has_name(volcano_plugins, name, release))
				PUSH(arena, config->plugins, (struct plugin){name, tier, entry});
		}
		tier++;
	}
	const struct plugin *drf = config_plugin(config, "drf");
	const struct plugin *proportion = config_plugin(config, "proportion");
	if (drf && proportion && drf->tier == proportion->tier && plugin_is_hierarchical(drf))
		return "proportion shares a tier with hierarchical drf";
	return NULL;
}

static struct scheduler_config read_config(struct arena *arena, const char *text,
                                           struct version release)
{
	struct scheduler_config config = {0};
	struct yaml_notes notes = {0};
	const struct node *root =
		yaml_tree_parse(arena, (struct yaml_text){.bytes = text, .length = strlen(text)}, &notes);
	config.refusal = notes.fault.message;
	if (!config.refusal)
		config.refusal = read_tiers(arena, node_get(root, "tiers"), release, &config);
	if (!config.refusal)
		config.refusal = read_actions(arena, node_get(root, "actions"), release, &config);
	EACH_CHILD(entry, node_get(root, "configurations"))
		PUSH(arena, config.settings, (struct plugin){node_text(entry, "name"), 0, entry});
	return config;
}

struct scheduler_config scheduler_config_parse(struct arena *arena, const char *text,
                                               struct version release)
{
	struct scheduler_config config = read_config(arena, text ? text : BUILT_IN, release);
	const char *refusal = config.refusal;
	if (refusal)
		config = read_config(arena, BUILT_IN, release);
	config.refusal = refusal;
	EACH_AT(plugin, config.plugins)
		if (!config.fatal.what)
			config.fatal = fatal_argument(arena, plugin, release);
	return config;
}

const struct plugin *config_plugin(const struct scheduler_config *config, const char *name)
{
	EACH_AT(plugin, config->plugins)
		if (text_equal(plugin->name, name))
			return plugin;
	return NULL;
}

const struct plugin *action_settings(const struct scheduler_config *config, const char *action)
{
	EACH_AT(entry, config->settings)
		if (text_equal(entry->name, action))
			return entry;
	return NULL;
}

bool plugin_enables(const struct plugin *plugin, const char *hook)
{
	return plugin && node_boolean(node_get(plugin->entry, hook), true);
}

bool plugin_is_hierarchical(const struct plugin *plugin)
{
	return plugin && node_boolean(node_get(plugin->entry, "enableHierarchy"), false);
}

const struct node *plugin_argument(const struct plugin *plugin, const char *name)
{
	return plugin ? node_get(node_get(plugin->entry, "arguments"), name) : NULL;
}
