#include "rules/volcano/holders.h"

#include "rules/volcano/enqueue.h"

/* With one defect, a group that the queue permits and a later plugin refuses keeps its room. */
static double kept_though_refused(struct volcano_scheduler *scheduler, const struct gang *gang,
                                  int dimension)
{
	if (!gang->vote || gang->vote->passed ||
	    !volcano_has(&scheduler->rules, REJECTED_GROUP_RESERVES))
		return 0;
	EACH_AT(ballot, gang->vote->ballots)
		if (ballot->choice != PERMITS || ballot->test.account)
			return ballot->choice == PERMITS ? gang_minimum(scheduler, gang).at[dimension] : 0;
	return 0;
}

static void add_queue(struct volcano_scheduler *scheduler, struct tally *tally,
                      const struct account *account, int dimension)
{
	EACH(gang, account->gangs) {
		struct gang_usage usage = gang_usage(scheduler, gang);
		tally_add(scheduler->world, tally, gang->job_state,
		          dimension_units(dimension, usage.allocated.at[dimension] +
		                                         usage.reserved.at[dimension] +
		                                         kept_though_refused(scheduler, gang, dimension)));
	}
	EACH(child, account->children)
		add_queue(scheduler, tally, child, dimension);
}

const struct tally *holders_in_queue(struct volcano_scheduler *scheduler,
                                     const struct account *account, int dimension)
{
	struct tally *tally;
	if (shared_tally(scheduler->world, account, dimension, &tally))
		add_queue(scheduler, tally, account, dimension);
	return tally;
}

const struct tally *holders_in_cluster(struct volcano_scheduler *scheduler, int dimension)
{
	struct world *world = scheduler->world;
	struct tally *tally;
	if (!shared_tally(world, scheduler, dimension, &tally))
		return tally;
	EACH(node_state, scheduler->scope.seen)
		tally_add_pods(world, tally, node_state->tasks, dimension);
	EACH(account, scheduler->session->main->accounts)
		EACH(gang, account->gangs)
			tally_add(
				world, tally, gang->job_state,
				dimension_units(dimension,
			                    gang_usage(scheduler, gang).reserved_cluster_wide.at[dimension]));
	return tally;
}

const struct tally *guarantees_beside(struct world *world, const struct queue_sums *queue_sums,
                                      const struct account *account, const struct account *top,
                                      int dimension)
{
	struct tally *tally;
	if (!shared_tally(world, &account->guarantee, dimension, &tally))
		return tally;
	for (const struct account *level = account; level;
	     level = level == top ? NULL : level->parent) {
		EACH(other, queue_sums->accounts) {
			double units = dimension_units(dimension, other->guarantee.at[dimension]);
			if (other != level && other->parent == level->parent && units > 0)
				tally_add_queue(world, tally,
				                (struct holding){.queue = &other->queue->meta, .amount = units});
		}
	}
	return tally;
}

const struct tally *shares_beside(struct world *world, const struct queue_sums *queue_sums,
                                  const struct account *account, int dimension)
{
	struct tally *tally;
	if (!shared_tally(world, &account->deserved, dimension, &tally))
		return tally;
	EACH(other, queue_sums->accounts)
		if (other != account && other->deserved.at[dimension] >= EPSILON)
			tally_add_queue(
				world, tally,
				(struct holding){
					.queue = &other->queue->meta,
					.amount = dimension_units(dimension, other->deserved.at[dimension]),
					.share = {other->weight,
			                  dimension_units(dimension, other->request.at[dimension]),
			                  dimension_units(dimension, other->allocated.at[dimension])}});
	return tally;
}
