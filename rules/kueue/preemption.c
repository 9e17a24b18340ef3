#include "rules/kueue/preemption.h"

#include "core/text.h"

static bool is_borrowing_from(const struct applicant *victim, const struct applicant *applicant)
{
	const struct quota_cell *wanted = applicant->assignment.short_cell;
	EACH_AT(claim, victim->held)
		if (text_equal(claim->cell->flavor, wanted->flavor) &&
		    text_equal(claim->cell->resource, wanted->resource) &&
		    claim->cell->used > claim->cell->nominal)
			return true;
	return false;
}

static bool may_evict(const struct applicant *applicant, const struct applicant *victim)
{
	const struct cluster_queue *queue = applicant->queue->object;
	bool is_lower = victim->priority < applicant->priority;
	if (victim->standing != ADMITTED || !victim->queue)
		return false;
	if (victim->queue == applicant->queue)
		return queue->preempt_within &&
		       claimed_of(victim->held, applicant->assignment.short_cell) &&
		       (is_lower ||
		        (text_equal(queue->preempt_within, "LowerOrNewerEqualPriority") &&
		         victim->priority == applicant->priority && victim->since > applicant->since));
	return queue->reclaim_within_cohort &&
	       quota_root(victim->queue) == quota_root(applicant->queue) &&
	       (is_lower || text_equal(queue->reclaim_within_cohort, "Any")) &&
	       is_borrowing_from(victim, applicant);
}

static void charge_all(const struct applicant *holder, int sign)
{
	EACH_AT(claim, holder->held)
		quota_charge(claim->cell, sign * claim->amount);
}

bool preempt_for(struct world *world, const struct flavor_search *search,
                 struct applicant *applicant)
{
	const struct cluster_queue *queue = applicant->queue->object;
	const struct quota_cell *cell = applicant->assignment.short_cell;
	if (!(queue->preempt_within || queue->reclaim_within_cohort) ||
	    (claimed_of(applicant->assignment.claims, cell) > cell->nominal &&
	     !queue->preempt_to_borrow))
		return false;
	/* Until something changes, those behind it in line with the same need would find none either.
	 */
	const int64_t key[] = {(intptr_t)cell, applicant->priority, (int64_t)world->changes};
	if (map_get_bytes(&world->kueue->victimless, key, sizeof(key)))
		return false;
	LIST(struct applicant *) victims = {0};
	bool fits = false, reclaims = false;
	EACH(victim, world->kueue->admitted) {
		if (fits || !may_evict(applicant, victim))
			continue;
		charge_all(victim, -1);
		PUSH(&world->cycle, victims, victim);
		reclaims = reclaims || victim->queue != applicant->queue;
		/* Quota is reclaimed to be used as one's own, not to be borrowed in turn. */
		fits = assign_flavors(search, applicant->pod_sets).fit >=
		       (reclaims && !queue->preempt_to_borrow ? FITS_IN_QUOTA : FITS_BY_BORROWING);
	}
	if (!victims.count)
		*map_slot_bytes(&world->cycle, &world->kueue->victimless,
		                arena_copy(&world->cycle, key, sizeof(key)), sizeof(key)) = applicant;
	EACH(victim, victims) {
		charge_all(victim, 1);
		if (!fits)
			continue;
		kueue_release(victim->work);
		world_end_work(world, victim->work);
		PUSH(world->arena, applicant->preempted, victim->work);
	}
	return fits;
}
