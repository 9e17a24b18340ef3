#include "rules/model/holders.h"

bool shared_tally(struct world *world, const void *scope, int dimension, struct tally **tally)
{
	struct arena *arena = &world->cycle;
	const intptr_t key[] = {(intptr_t)scope, dimension};
	*tally = map_get_bytes(&world->of_cycle, key, sizeof(key));
	if (*tally)
		return false;
	*tally = NEW(arena, struct tally);
	*map_slot_bytes(arena, &world->of_cycle, arena_copy(arena, key, sizeof(key)), sizeof(key)) =
		*tally;
	return true;
}

static struct holding *holding_of(struct world *world, struct tally *tally,
                                  const struct job_state *job_state)
{
	struct holding *holding = map_get_at(&tally->by_job, job_state);
	if (!holding) {
		holding = NEW(&world->cycle, struct holding);
		holding->job_state = job_state;
		map_put_at(&world->cycle, &tally->by_job, job_state, holding);
		PUSH(&world->cycle, tally->entries, holding);
	}
	return holding;
}

void tally_add(struct world *world, struct tally *tally, const struct job_state *job_state,
               double units)
{
	if (units > 0)
		holding_of(world, tally, job_state)->amount += units;
}

void tally_add_queue(struct world *world, struct tally *tally, struct holding holding)
{
	PUSH(&world->cycle, tally->entries, arena_copy(&world->cycle, &holding, sizeof(holding)));
}

void tally_add_pods(struct world *world, struct tally *tally, task_list tasks, int dimension)
{
	EACH(task, tasks)
		if (task_holds_room(task))
			tally_add(world, tally, task->job_state,
			          dimension_units(dimension, demand_amount(task->shape->demand, dimension)));
}

const struct tally *tally_of_one(struct world *world, const struct job_state *job_state)
{
	struct tally *tally = NEW(&world->cycle, struct tally);
	holding_of(world, tally, job_state);
	return tally;
}
