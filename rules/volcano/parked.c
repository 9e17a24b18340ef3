#include "rules/volcano/parked.h"

#include "rules/volcano/session.h"

/* Some releases tell a scalar that is zero from one that is absent. */
static void shift(struct vector *sum, const struct vector *part, int sign)
{
	vector_add(sum, part, sign);
	if (sign < 0)
		vector_drop_zeros(sum);
}

static void count_gang(struct volcano_scheduler *scheduler, const struct gang *gang, int sign)
{
	struct arena *arena = scheduler->world->arena;
	struct parked_sums *sums = scheduler->parked;
	const char *name = gang_queue(scheduler->world, gang);
	struct parked_queue *queue = map_get(&sums->by_name, name);
	if (!queue) {
		queue = NEW(arena, struct parked_queue);
		queue->name = name;
		map_put(arena, &sums->by_name, name, queue);
		PUSH(arena, sums->queues, queue);
	}
	struct gang_usage usage = gang_usage(scheduler, gang);
	queue->gangs += sign;
	shift(&queue->usage.allocated, &usage.allocated, sign);
	shift(&queue->usage.pending, &usage.pending, sign);
	shift(&queue->usage.reserved, &usage.reserved, sign);
	shift(&queue->usage.reserved_cluster_wide, &usage.reserved_cluster_wide, sign);
	shift(&queue->usage.elastic, &usage.elastic, sign);
}

void volcano_count_parked(struct world *world, const struct job_state *job_state, int sign)
{
	EACH(scheduler, world->volcano->schedulers) {
		if (!scheduler->parked)
			scheduler->parked = NEW(world->arena, struct parked_sums);
		struct vector used = volcano_used_by(scheduler, job_state->tasks);
		shift(&scheduler->parked->used, &used, sign);
		EACH(gang, job_state->gangs)
			if (gang_is_in_session(gang))
				count_gang(scheduler, gang, sign);
	}
}

bool volcano_is_stopped(const struct world *world)
{
	EACH(scheduler, world->volcano->schedulers)
		if (scheduler->session && scheduler->session->stop.reason)
			return true;
	return false;
}
