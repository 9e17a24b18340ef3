#include "rules/volcano/scheduler.h"

#include <string.h>

#include "core/base/text.h"
#include "rules/volcano/installation.h"

struct version volcano_release_of(const struct deployment *deployment)
{
	struct version release = {0};
	if (deployment && !version_parse(PROJECT_VOLCANO, deployment->tag, &release))
		version_parse(PROJECT_VOLCANO,
		              label_value(deployment->meta.labels, "app.kubernetes.io/version"), &release);
	return release;
}

static void find_release(struct volcano_scheduler *scheduler)
{
	const struct premises *premises = scheduler->world->premises;
	struct version chosen = premises->releases.chosen[PROJECT_VOLCANO];
	scheduler->release = volcano_release_of(scheduler->deployment);
	if (version_known(chosen) &&
	    !(premises->guesses_volcano_release && version_known(scheduler->release)))
		scheduler->release = chosen;
	scheduler->release_is_known = version_known(scheduler->release);
	if (!scheduler->release_is_known)
		scheduler->release = release_newest(PROJECT_VOLCANO);
}

string_list volcano_names_of(struct arena *arena, const struct deployment *deployment)
{
	string_list names = {0};
	if (deployment)
		names = deployment_flag_values(arena, deployment, "scheduler-name");
	if (!names.count)
		PUSH(arena, names, "volcano");
	return names;
}

static void read_config(struct volcano_scheduler *scheduler)
{
	const struct world *world = scheduler->world;
	const struct deployment *deployment = scheduler->deployment;
	const char *text = world->premises->scheduler_config
	                       ? world->premises->scheduler_config
	                       : deployment_config(world->snapshot, deployment);
	EACH_OBJECT(config_map, map, world->snapshot, KIND_CONFIG_MAP)
		if (!text && !deployment)
			text = label_value(map->data, "volcano-scheduler.conf");
	bool has_no_file = deployment && !deployment->words_are_opaque &&
	                   !deployment_flag(world->arena, deployment, "scheduler-conf");
	scheduler->config_text = text;
	scheduler->config_is_known = text || has_no_file;
	scheduler->config = scheduler_config_parse(world->arena, text, scheduler->release);
	if (deployment && (scheduler->config.refusal || (has_no_file && !text)) &&
	    text_equal(deployment_flag(world->arena, deployment, "disable-default-scheduler-config"),
	               "true"))
		scheduler->config.fatal = (struct fatal_setting){
			.what = arena_printf(
				world->arena, "%s, and --disable-default-scheduler-config leaves it no other",
				text ? arena_printf(world->arena, "it refuses its configuration (%s)",
		                            scheduler->config.refusal)
					 : "it has no configuration"),
			.remedy = "correct the configuration"};
}

static void read_flags(struct arena *arena, struct volcano_scheduler *scheduler)
{
	const struct deployment *deployment = scheduler->deployment;
	label_set environment = deployment->environment;
	scheduler->default_queue =
		text_or(deployment_flag(arena, deployment, "default-queue"), scheduler->default_queue);
	scheduler->reads_priority_classes =
		!text_equal(deployment_flag(arena, deployment, "priority-class"), "false");
	const char *sharding = deployment_flag(arena, deployment, "scheduler-sharding-mode");
	scheduler->is_sharded =
		!text_equal(text_or(sharding, "none"), "none") ||
		(text_equal(label_value(environment, "MULTI_SCHEDULER_ENABLE"), "true") &&
	     !text_equal(label_value(environment, "SCHEDULER_NUM"), "1"));
	if (text_equal(label_value(environment, "PANIC_ON_ERROR"), "false"))
		scheduler->rules.switches &= ~(BIT(GUARANTEES_CAN_CRASH) | BIT(SHARING_CAN_CRASH) |
		                               BIT(TREE_GUARANTEES_CAN_CRASH) | BIT(OVERCOMMIT_CAN_CRASH));
}

struct node_selector_flag node_selector_flag(struct arena *arena,
                                             const struct deployment *deployment)
{
	struct node_selector_flag read = {0};
	string_list flags = deployment_flag_values(arena, deployment, "node-selector");
	EACH(flag, flags) {
		string_list items = text_split(arena, flag, ",");
		EACH(item, items) {
			const char *colon = strchr(item, ':');
			string_list parts = text_split(arena, item, ":");
			if (!colon || !colon[1])
				read.ignored = item;
			else
				SPAN_APPEND(arena, read.labels,
				            parts.count == 2 ? (struct label){parts.items[0], parts.items[1]}
				                             : (struct label){item, ""});
		}
	}
	return read;
}

static bool sees(struct volcano_scheduler *scheduler, const struct node_state *node_state)
{
	const struct object *node = &node_state->node->meta;
	bool is_unready = object_condition(node, "Ready") && !object_is(node, "Ready");
	return scope_selects(&scheduler->scope, node_state) &&
	       !(is_unready && volcano_has(&scheduler->rules, DROPS_UNREADY_NODES)) &&
	       (vector_within(&node_state->used, &node_state->allocatable) ||
	        !volcano_suffers(&scheduler->rules, DROPS_OVERFULL_NODES));
}

static void find_nodes(struct volcano_scheduler *scheduler)
{
	struct world *world = scheduler->world;
	if (scheduler->deployment)
		scheduler->scope.any_of = node_selector_flag(world->arena, scheduler->deployment).labels;
	EACH(node_state, world->node_states) {
		if (sees(scheduler, node_state))
			PUSH(world->arena, scheduler->scope.seen, node_state);
		else
			map_put_at(world->arena, &scheduler->scope.unseen, node_state, node_state);
	}
}

struct volcano_scheduler *volcano_scheduler_open(struct world *world,
                                                 const struct deployment *deployment)
{
	struct volcano_scheduler *scheduler = NEW(world->arena, struct volcano_scheduler);
	*scheduler = (struct volcano_scheduler){.world = world,
	                                        .deployment = deployment,
	                                        .names = volcano_names_of(world->arena, deployment),
	                                        .default_queue = "default",
	                                        .reads_priority_classes = true};
	find_release(scheduler);
	scheduler->rules = (struct volcano_rules){
		volcano_switches(scheduler->release) & ~world->premises->mended, 0, &world->dimensions};
	scheduler->action_switches = action_switches(scheduler->release);
	if (!volcano_setup_has(scheduler->release, TAKES_SEVERAL_NAMES))
		scheduler->names = (string_list){&scheduler->names.items[scheduler->names.count - 1], 1, 1};
	if (deployment)
		read_flags(world->arena, scheduler);
	read_config(scheduler);
	find_nodes(scheduler);
	return scheduler;
}

bool volcano_scheduler_is_down(const struct volcano_scheduler *scheduler)
{
	return scheduler->world->volcano->installed == ANSWER_NO || scheduler->config.fatal.what ||
	       (scheduler->deployment && !scheduler->deployment->ready_replicas);
}

bool volcano_runs(const struct volcano_scheduler *scheduler, const char *action)
{
	return string_list_has(scheduler->config.actions, action);
}

const struct plugin *volcano_plugin(const struct volcano_scheduler *scheduler, const char *name,
                                    const char *hook)
{
	const struct plugin *plugin = config_plugin(&scheduler->config, name);
	return plugin_enables(plugin, hook) ? plugin : NULL;
}
