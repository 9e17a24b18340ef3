#include "rules/simulation/starts.h"

#include "rules/kueue/admission.h"

void record_start(struct world *world, struct job_state *job_state)
{
	const struct workload_state *workload_state = job_state->workload_state;
	bool is_newly_admitted = workload_state && workload_state->reserved_at > world->snapshot->time;
	if (!job_state->placed_at && !is_newly_admitted)
		return;
	struct start *start = NEW(world->arena, struct start);
	*start = (struct start){.job_state = job_state,
	                        .round = world->round,
	                        .admitted_at = is_newly_admitted ? workload_state->reserved_at : 0,
	                        .placed_at = job_state->placed_at};
	EACH(task, job_state->tasks)
		if (task->node_state)
			PUSH(world->arena, start->pods, (struct placed_pod){task->shape, task->node_state});
	PUSH(world->arena, world->starts, start);
}

/* Of jobs that Kueue admits together, the scheduler may place any first. */
static int by_moment(const void *left, const void *right)
{
	const struct start *a = *(struct start *const *)left, *b = *(struct start *const *)right;
	if (a->round != b->round)
		return COMPARE(a->round, b->round);
	return a->admitted_at != b->admitted_at ? COMPARE(a->admitted_at, b->admitted_at)
	                                        : COMPARE(a->placed_at, b->placed_at);
}

start_list starts_in_order(struct arena *arena, const struct world *world)
{
	start_list starts = {0};
	struct map seen = {0};
	EACH(start, world->starts) {
		if (!map_get_at(&seen, start->job_state))
			PUSH(arena, starts, start);
		map_put_at(arena, &seen, start->job_state, start);
	}
	SORT(starts, by_moment);
	return starts;
}
