#include "rules/volcano/type.h"

#include "core/base/text.h"
#include "rules/volcano/cycle.h"
#include "rules/volcano/exposure.h"
#include "rules/volcano/network.h"
#include "rules/volcano/order.h"
#include "rules/volcano/parked.h"

static bool recognise(struct world *world, const char *name, struct scheduler *scheduler)
{
	struct volcano_scheduler *named = volcano_scheduler_named(world, name);
	if (named)
		*scheduler = (struct scheduler){.deployment = named->deployment, .state = named};
	return named;
}

static void list_names(struct arena *arena, const struct world *world, string_list *names)
{
	EACH(scheduler, world->volcano->schedulers)
		EACH(name, scheduler->names)
			if (world->volcano->installed == ANSWER_YES)
				PUSH(arena, *names, name);
}

static bool asks_for(const struct task *task, const char *prefix)
{
	EACH_AT(container, task->shape->spec->containers)
		EACH_AT(amount, container->limits)
			if (text_starts(amount->name, prefix))
				return true;
	return false;
}

static bool any_node_is_revocable(const struct world *world)
{
	EACH(node_state, world->node_states)
		if (label_value(node_state->node->meta.labels, "volcano.sh/revocable-zone"))
			return true;
	return false;
}

static bool could_refuse(const struct world *world, const struct plugin *plugin,
                         const struct task *task)
{
	const char *name = plugin->name;
	if (text_among(name, "extender usage"))
		return true;
	if (text_equal(name, "deviceshare"))
		return asks_for(task, "volcano.sh/");
	if (text_equal(name, "numa-aware"))
		return task_annotation(task, "volcano.sh/numa-topology-policy");
	if (text_equal(name, "tdm"))
		return any_node_is_revocable(world);
	if (text_equal(name, "resource-strategy-fit"))
		return plugin_argument(plugin, "proportional");
	return text_equal(name, "drf") && plugin_is_hierarchical(plugin);
}

static void add_network_blind_spots(struct arena *arena, const struct volcano_scheduler *scheduler,
                                    const struct gang *gang, blind_spot_list *spots)
{
	const struct network *network = network_of(scheduler->world);
	bool is_hard = confinement_of(scheduler, gang->group->topology).tier != TOP_TIER;
	EACH_AT(policy, gang->group->subgroups)
		is_hard = is_hard || confinement_of(scheduler, policy->topology).tier != TOP_TIER;
	struct blind_spot spot = {.kind = KIND_HYPER_NODE, .in_every_namespace = true};
	if (network->knot)
		spot.what = arena_printf(arena,
		                         "what Volcano makes of HyperNode \"%s\", which has two parents or "
		                         "is its own ancestor,",
		                         network->knot->meta.name);
	else if (snapshot_covers(scheduler->world->snapshot, KIND_HYPER_NODE, NULL))
		spot.what = "its networkTopology, with no HyperNode API in sight,";
	if (network->knot || (is_hard && !network->is_known))
		PUSH(arena, *spots, spot);
}

static bool queue_limits_devices(struct world *world, const struct gang *gang)
{
	const struct queue *queue =
		AS(queue, snapshot_find(world->snapshot, KIND_QUEUE, NULL, gang_queue(world, gang)));
	for (size_t i = 0; queue && i < queue->capability.count; i++)
		if (text_contains(queue->capability.items[i].name, "deviceclass/"))
			return true;
	return false;
}

static void list_blind_spots(struct arena *arena, struct world *world, const struct task *task,
                             blind_spot_list *spots)
{
	const struct volcano_scheduler *scheduler = scheduler_of(world, task)->state;
	string_list unmodelled = {0};
	EACH_AT(plugin, scheduler->config.plugins)
		if (could_refuse(world, plugin, task))
			PUSH(arena, unmodelled, arena_printf(arena, "Volcano's %s plugin", plugin->name));
	if (task->gang && gang_has_topology(scheduler, task->gang))
		add_network_blind_spots(arena, scheduler, task->gang, spots);
	if (scheduler->deployment &&
	    deployment_flag(&world->cycle, scheduler->deployment, "plugins-dir"))
		PUSH(arena, unmodelled, "whatever Volcano loads from --plugins-dir");
	if (task->shape->spec->device_claims.count && task->gang &&
	    queue_limits_devices(world, task->gang))
		PUSH(arena, unmodelled, "its queue's limit on claimed devices");
	if (scheduler->is_sharded)
		PUSH(arena, unmodelled, "Volcano's sharding of the nodes");
	EACH(what, unmodelled)
		PUSH(arena, *spots, (struct blind_spot){.what = what});
}

static bool find_turn(struct world *world, const struct gang *gang, struct turn *turn)
{
	if (gang->group->meta.kind != KIND_POD_GROUP)
		return false;
	*turn =
		(struct turn){gang_queue(world, gang), gang_priority(volcano_for_gang(world, gang), gang)};
	return true;
}

const struct scheduler_type volcano_type = {
	.open = volcano_open,
	.recognise = recognise,
	.list_names = list_names,
	.cycle = volcano_cycle,
	.list_blind_spots = list_blind_spots,
	.add_exposure = volcano_add_exposure,
	.find_past_eviction = volcano_find_past_eviction,
	.find_turn = find_turn,
	.count_parked = volcano_count_parked,
	.is_stopped = volcano_is_stopped,
};
