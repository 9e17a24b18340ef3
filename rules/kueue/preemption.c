#include "rules/kueue/preemption.h"

#include "rules/kueue/fair_preemption.h"

/* One way through the candidates, without fair sharing. */
enum pass {
	NO_PASS,
	TO_BORROW,          /* spares other borrowers, unless they yield to one */
	TO_STAY_WITHIN,     /* takes any, for a job that then must not borrow */
	TO_BORROW_UNTIL_ONE /* becomes the second, once it takes one that the first would spare */
};

struct passes {
	enum pass first, second;
};

static struct passes passes_for(const struct need *need, candidate_list candidates)
{
	bool has_outsiders = false, is_owed = false, has_room = true;
	bool may_borrow = need->asker->queue->object->preempt_to_borrow;
	EACH(candidate, candidates) {
		has_outsiders = has_outsiders || candidate->kinship != IN_SAME_QUEUE;
		is_owed = is_owed || candidate->kinship == OWES_QUOTA;
	}
	EACH_AT(want, need->wants)
		has_room = has_room && (!want->is_short || want->cell->used < want->cell->nominal);
	if (!has_outsiders || (!may_borrow && !has_room))
		return (struct passes){TO_BORROW, NO_PASS};
	if (may_borrow && !kueue_does(need->world->kueue, RECLAIMS_BY_HIERARCHY))
		return (struct passes){has_room ? TO_BORROW_UNTIL_ONE : TO_BORROW, NO_PASS};
	return may_borrow || is_owed ? (struct passes){TO_BORROW, TO_STAY_WITHIN}
	                             : (struct passes){TO_STAY_WITHIN, TO_BORROW};
}

static void put_all_back(candidate_list candidates)
{
	EACH(candidate, candidates)
		set_removed(candidate, false);
}

static bool run_pass(struct arena *arena, const struct need *need, candidate_list candidates,
                     enum pass pass)
{
	candidate_list removed = {0};
	put_all_back(candidates);
	EACH(candidate, candidates) {
		bool is_peer = candidate->kinship == BORROWS_TOO && !candidate->yields_to_borrower;
		if (!pass || (is_peer && pass == TO_BORROW) || shielded_by(need, candidate->holder->queue))
			continue;
		pass = is_peer ? TO_STAY_WITHIN : pass;
		candidate->rule = candidate->kinship == IN_SAME_QUEUE ? WITHIN_QUEUE_RULE
		                  : candidate->yields_to_borrower     ? BORROW_RULE
		                                                      : RECLAIM_RULE;
		set_removed(candidate, true);
		PUSH(arena, removed, candidate);
		if (need_is_met(need, pass != TO_STAY_WITHIN)) {
			spare_the_needless(need, removed, pass != TO_STAY_WITHIN);
			return true;
		}
	}
	return false;
}

/* One test, where the search would make one for each candidate. */
static bool all_would_do(const struct need *need, candidate_list candidates)
{
	EACH(candidate, candidates)
		set_removed(candidate, true);
	bool is_met = need_is_met(need, true);
	put_all_back(candidates);
	return is_met;
}

static bool remove_enough(struct arena *arena, const struct need *need, candidate_list candidates)
{
	if (!candidates.count || (need->asks.count && !all_would_do(need, candidates)))
		return false;
	if (need->world->kueue->fair_sharing.is_on)
		return remove_by_shares(arena, need, candidates);
	struct passes passes = passes_for(need, candidates);
	return run_pass(arena, need, candidates, passes.first) ||
	       run_pass(arena, need, candidates, passes.second);
}

struct grounds borrowing_grounds(const struct need *need, const struct quota_node *node)
{
	const struct quota_cell *shown = NULL;
	bool borrows = borrows_what_is_short(need, node);
	EACH_AT(want, need->wants) {
		const struct quota_cell *cell = quota_beside(want->cell, node);
		if (want->is_short && quota_is_borrowing(cell) == borrows &&
		    (!shown || resource_is_extended(cell->resource)))
			shown = cell;
	}
	return shown ? usage_grounds(shown) : (struct grounds){0};
}

static struct grounds grounds_against(const struct need *need, const struct candidate *victim)
{
	const struct workload_state *holder = victim->holder, *asker = need->asker;
	if (victim->grounds.ground)
		return victim->grounds;
	if (victim->kinship != IN_SAME_QUEUE)
		return borrowing_grounds(need, holder->queue);
	return (struct grounds){.ground = holder->priority < asker->priority
	                                      ? GROUND_LOWER_PRIORITY
	                                      : GROUND_NEWER_AT_SAME_RANK,
	                        .value = (double)holder->priority,
	                        .bar = (double)asker->priority};
}

static enum preference preference_over(const struct candidate *victim,
                                       const struct candidate *spared)
{
	const struct workload_state *holder = victim->holder;
	if (!spared || holder->is_being_evicted)
		return PREFERS_NOTHING;
	if (victim->grounds.ground && spared->holder->queue != holder->queue)
		return PREFERS_LARGEST_SHARE;
	if (spared->kinship != victim->kinship)
		return spared->kinship == IN_SAME_QUEUE ? PREFERS_BORROWERS : PREFERS_NOTHING;
	return spared->holder->priority > holder->priority         ? PREFERS_LOWEST_PRIORITY
	       : spared->holder->reserved_at < holder->reserved_at ? PREFERS_NEWEST
	                                                           : PREFERS_NOTHING;
}

static struct eviction eviction_of(const struct need *need, const struct candidate *victim,
                                   const struct candidate *spared)
{
	const struct workload_state *holder = victim->holder;
	int64_t now = need->world->snapshot->time;
	/* Of equals that are yet to be admitted, the one with the later second or lower uid goes. */
	bool is_by_timing = spared && spared->holder->priority == holder->priority &&
	                    LESSER(spared->holder->reserved_at, holder->reserved_at) > now;
	bool is_by_usage = spared && spared->holder->queue == holder->queue &&
	                   orders_by_past_usage(need->world->kueue, holder->queue);
	return (struct eviction){.beneficiary = need->asker->job_state,
	                         .stage = STAGE_ADMISSION,
	                         .by = KUEUE_NAME,
	                         .rule = victim->rule,
	                         .grounds = grounds_against(need, victim),
	                         .preference = preference_over(victim, spared),
	                         .may_differ = victim->may_differ || is_by_timing || is_by_usage,
	                         .victim = holder->job_state};
}

/* Puts the removed back, so that the grounds are those of the cluster as it is. */
static eviction_list list_evictions(struct arena *scratch, const struct need *need,
                                    candidate_list candidates)
{
	struct arena *arena = &need->world->cycle;
	candidate_list removed = {0}, next_spared = {0};
	eviction_list victims = {0};
	EACH(candidate, candidates) {
		while (!candidate->is_removed && next_spared.count < removed.count)
			PUSH(scratch, next_spared, candidate);
		if (candidate->is_removed)
			PUSH(scratch, removed, candidate);
	}
	put_all_back(removed);
	for (size_t i = 0; i < removed.count; i++) {
		struct eviction eviction = eviction_of(need, removed.items[i],
		                                       i < next_spared.count ? next_spared.items[i] : NULL);
		PUSH(arena, victims, arena_copy(arena, &eviction, sizeof(eviction)));
	}
	return victims;
}

eviction_list find_victims(const struct need *need)
{
	const struct cluster_queue *queue = need->asker->queue->object;
	eviction_list victims = {0};
	if (!(queue->preempt_within || queue->reclaim_within_cohort) ||
	    is_bound_to_fail(need, SEARCH_FOR_VICTIMS))
		return victims;
	struct arena scratch = {0};
	candidate_list candidates = find_candidates(&scratch, need);
	if (remove_enough(&scratch, need, candidates))
		victims = list_evictions(&scratch, need, candidates);
	else
		remember_failure(need, SEARCH_FOR_VICTIMS);
	put_all_back(candidates);
	arena_release(&scratch);
	return victims;
}

void charge_victims(eviction_list victims, int sign)
{
	EACH(eviction, victims)
		charge_holding(eviction->victim->workload_state, sign);
}

void evict_victims(struct world *world, eviction_list victims)
{
	EACH(eviction, victims) {
		EACH(task, eviction->victim->tasks)
			world->kueue->others_evicted += task_holds_room(task) && !is_placed_by_kueue(task);
		evict_job(world, eviction->victim, eviction);
		kueue_requeue(eviction->victim);
	}
}
