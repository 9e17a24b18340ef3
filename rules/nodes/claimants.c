#include "rules/nodes/claimants.h"

struct claimant_index {
	task_list tasks;
	size_t seen; /* how many of the world's `ever_placed` it has looked at */
};

bool task_has_volumes(const struct task *task)
{
	return task->shape->spec->claims.count || task->shape->spec->own_claims.count;
}

const struct pod *standing_pod(const struct task *task)
{
	return task->was_evicted ? NULL : task->pod;
}

const char *real_node(const struct task *task)
{
	return standing_pod(task) && task_holds_room(task) ? task->pod->node_name : NULL;
}

static bool claims_anything(const struct task *task)
{
	return task_has_volumes(task) || task->shape->spec->device_claims.count;
}

task_list claimants(struct world *world)
{
	struct claimant_index *index = map_get(&world->claims, "claimants");
	if (!index) {
		index = NEW(world->arena, struct claimant_index);
		map_put(world->arena, &world->claims, "claimants", index);
	}
	for (; index->seen < world->ever_placed.count; index->seen++)
		if (claims_anything(world->ever_placed.items[index->seen]))
			PUSH(world->arena, index->tasks, world->ever_placed.items[index->seen]);
	return index->tasks;
}

placement_list placed_claimants(struct arena *arena, const struct packing *packing,
                                const struct node_state *only)
{
	placement_list placed = {0};
	/* The node may be a sketch with pods taken off it, which frees none of their claims. */
	only = only ? packing->world->node_states.items[only->index] : NULL;
	task_list bound = only ? only->tasks : claimants(packing->world);
	EACH(task, bound)
		if (!packing->on_empty && task->node_state && claims_anything(task))
			PUSH(arena, placed, (struct placement){task, task->node_state});
	EACH(task, packing->on_trial)
		if ((!only || task->trial_node == only) && claims_anything(task))
			PUSH(arena, placed, (struct placement){task, task->trial_node});
	return placed;
}
