#include "rules/kueue/preemption.h"

#include "core/base/text.h"
#include "rules/model/eviction.h"

static bool is_borrowing_from(const struct workload_state *victim,
                              const struct workload_state *workload_state)
{
	const struct quota_cell *wanted = workload_state->assignment.short_cell;
	EACH_AT(claim, victim->held)
		if (text_equal(claim->cell->flavor, wanted->flavor) &&
		    text_equal(claim->cell->resource, wanted->resource) &&
		    claim->cell->used > claim->cell->nominal)
			return true;
	return false;
}

static bool policy_allows(const struct workload_state *workload_state,
                          const struct workload_state *victim)
{
	const struct cluster_queue *queue = workload_state->queue->object;
	bool is_lower = victim->priority < workload_state->priority;
	if (victim->standing != ADMITTED || !victim->queue)
		return false;
	if (victim->queue == workload_state->queue)
		return queue->preempt_within &&
		       claimed_of(victim->held, workload_state->assignment.short_cell) &&
		       (is_lower || (text_equal(queue->preempt_within, "LowerOrNewerEqualPriority") &&
		                     victim->priority == workload_state->priority &&
		                     victim->since > workload_state->since));
	return queue->reclaim_within_cohort &&
	       quota_root(victim->queue) == quota_root(workload_state->queue) &&
	       (is_lower || text_equal(queue->reclaim_within_cohort, "Any")) &&
	       is_borrowing_from(victim, workload_state);
}

static void charge_all(const struct workload_state *holder, int sign)
{
	EACH_AT(claim, holder->held)
		quota_charge(claim->cell, sign * claim->amount);
}

static struct grounds grounds_against(const struct workload_state *victim,
                                      const struct workload_state *workload_state)
{
	if (victim->queue != workload_state->queue)
		return (struct grounds){.ground = GROUND_BORROWING,
		                        .queue = name_of(&victim->queue->object->meta)};
	return (struct grounds){.ground = victim->priority < workload_state->priority
	                                      ? GROUND_LOWER_PRIORITY
	                                      : GROUND_NEWER_AT_SAME_RANK,
	                        .value = (double)victim->priority,
	                        .bar = (double)workload_state->priority};
}

bool preempt_for(struct world *world, const struct flavor_search *search,
                 struct workload_state *workload_state)
{
	const struct cluster_queue *queue = workload_state->queue->object;
	const struct quota_cell *cell = workload_state->assignment.short_cell;
	if (!(queue->preempt_within || queue->reclaim_within_cohort) ||
	    (claimed_of(workload_state->assignment.claims, cell) > cell->nominal &&
	     !queue->preempt_to_borrow))
		return false;
	/* Until something changes, those behind it in line with the same need would find none either.
	 */
	const int64_t key[] = {(intptr_t)cell, workload_state->priority, (int64_t)world->changes};
	if (map_get_bytes(&world->kueue->victimless, key, sizeof(key)))
		return false;
	LIST(struct workload_state *) victims = {0};
	bool fits = false, reclaims = false;
	EACH(victim, world->kueue->admitted) {
		if (fits || !policy_allows(workload_state, victim) ||
		    !may_evict(world, workload_state->job_state, victim->job_state))
			continue;
		charge_all(victim, -1);
		PUSH(&world->cycle, victims, victim);
		reclaims = reclaims || victim->queue != workload_state->queue;
		/* Quota is reclaimed to be used as one's own, not to be borrowed in turn. */
		fits = assign_flavors(search, workload_state->pod_sets).fit >=
		       (reclaims && !queue->preempt_to_borrow ? FITS_IN_QUOTA : FITS_BY_BORROWING);
	}
	if (!victims.count)
		*map_slot_bytes(&world->cycle, &world->kueue->victimless,
		                arena_copy(&world->cycle, key, sizeof(key)), sizeof(key)) = workload_state;
	EACH(victim, victims) {
		charge_all(victim, 1);
		if (!fits)
			continue;
		const char *rule =
			victim->queue == workload_state->queue ? "withinClusterQueue" : "reclaimWithinCohort";
		evict_job(world, victim->job_state,
		          &(struct eviction){.beneficiary = workload_state->job_state,
		                             .stage = STAGE_ADMISSION,
		                             .by = "Kueue",
		                             .rule = rule,
		                             .grounds = grounds_against(victim, workload_state),
		                             .may_differ = true});
		kueue_release(victim->job_state);
		if (!victim->job_state->ended)
			victim->standing = DOES_NOT_FIT;
	}
	return fits;
}
