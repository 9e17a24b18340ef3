#include "rules/volcano/failed_asks.h"

#include "rules/nodes/misfit.h"
#include "rules/volcano/gang.h"

/* Past this many, the comparisons would cost what they save. */
enum { MOST_ASKS = 256 };

struct ask ask_of(struct world *world, const struct node_policy *policy, const struct gang *gang,
                  task_list pending)
{
	struct packing packing = {.arena = &world->cycle, .world = world, .policy = policy};
	bool is_whole = pending.count == gang->tasks.count;
	return (struct ask){is_whole ? gang->group : NULL, batches_of(&packing, pending)};
}

ask_list *failed_asks(struct world *world, const void *purpose, const void *queue, int64_t priority)
{
	struct arena *arena = &world->cycle;
	const int64_t key[] = {(intptr_t)purpose, (intptr_t)queue, priority};
	ask_list *failed = map_get_bytes(&world->of_cycle, key, sizeof(key));
	if (!failed) {
		failed = NEW(arena, ask_list);
		*map_slot_bytes(arena, &world->of_cycle, arena_copy(arena, key, sizeof(key)), sizeof(key)) =
			failed;
	}
	return failed;
}

static bool batch_is_no_easier(const struct batch *batch, const struct batch *failed)
{
	if (batch->node_states != failed->node_states || batch->tasks.count < failed->tasks.count ||
	    batch->shape->spec->never_preempts < failed->shape->spec->never_preempts)
		return false;
	EACH_AT(part, failed->shape->demand)
		if (demand_amount(batch->shape->demand, part->dimension) < part->amount)
			return false;
	return true;
}

static bool group_is_no_easier(const struct pod_group *group, const struct pod_group *failed)
{
	if (group->min_member < failed->min_member || group->topology != failed->topology ||
	    group->subgroups.count != failed->subgroups.count)
		return false;
	for (size_t i = 0; i < group->subgroups.count; i++) {
		const struct subgroup_policy *a = &group->subgroups.items[i],
									 *b = &failed->subgroups.items[i];
		if (a->size != b->size || a->min_subgroups < b->min_subgroups || a->topology != b->topology)
			return false;
	}
	return true;
}

bool ask_is_hopeless(const ask_list *failed, const struct ask *ask)
{
	EACH_AT(known, *failed) {
		bool is_no_easier = ask->group && ask->batches.count == known->batches.count &&
		                    group_is_no_easier(ask->group, known->group);
		for (size_t i = 0; is_no_easier && i < ask->batches.count; i++)
			is_no_easier = batch_is_no_easier(&ask->batches.items[i], &known->batches.items[i]);
		if (is_no_easier)
			return true;
	}
	return false;
}

void note_failed_ask(struct world *world, ask_list *failed, struct ask ask)
{
	EACH_AT(batch, ask.batches)
		if (ties_pods_together(batch->shape->spec) || task_is_nominated(batch->tasks.items[0]))
			return;
	if (ask.group && failed->count < MOST_ASKS)
		PUSH(&world->cycle, *failed, ask);
}
