#include "rules/kueue/fair_preemption.h"

/* One queue's candidates, in order. */
struct pile {
	candidate_list candidates;
	size_t next;
};

struct fair_search {
	struct arena *arena;
	const struct need *need;
	struct map piles; /* by queue */
	candidate_list removed, passed_over;
	bool met_a_tie;
};

struct contest contest_with(const struct need *need, const struct workload_state *holder)
{
	const struct kueue *kueue = need->world->kueue;
	const struct quota_node *own = need->asker->queue;
	struct contest contest = {.their_side = quota_side_of(holder->queue, own)};
	charge_claims(need->wants, 1);
	contest.ours = share_of(kueue, quota_side_of(own, holder->queue));
	contest.theirs = share_of(kueue, contest.their_side);
	charge_claims(holder->held, -1);
	contest.left = share_of(kueue, contest.their_side);
	charge_claims(holder->held, 1);
	charge_claims(need->wants, -1);
	return contest;
}

bool reclaims_untested(const struct need *need)
{
	EACH_AT(want, need->wants)
		if (want->is_short && want->cell->used + want->amount > want->cell->nominal)
			return false;
	return kueue_does(need->world->kueue, RECLAIMS_REGARDLESS_OF_SHARE);
}

static void deal(struct fair_search *search, candidate_list candidates)
{
	search->piles = (struct map){0};
	EACH(candidate, candidates) {
		const struct quota_node *queue = candidate->holder->queue;
		struct pile *pile = map_get_at(&search->piles, queue);
		if (!pile) {
			pile = NEW(search->arena, struct pile);
			map_put_at(search->arena, &search->piles, queue, pile);
		}
		PUSH(search->arena, pile->candidates, candidate);
	}
}

/* A child of a cohort, and the pile that gives first below it. */
struct giver {
	struct pile *pile; /* NULL if none does */
	const struct quota_node *node;
	struct share share;
	bool is_by_chance;
};

static int giver_compare(const struct fair_search *search, const struct giver *a,
                         const struct giver *b)
{
	int by_share = share_compare(a->share, b->share);
	if (by_share || a->node->is_cohort != b->node->is_cohort)
		return by_share ? by_share : COMPARE(a->node->is_cohort, b->node->is_cohort);
	if (a->node->is_cohort || !kueue_does(search->need->world->kueue, BREAKS_TIES_BY_CANDIDATE))
		return 0;
	return candidate_compare(b->pile->candidates.items[b->pile->next],
	                         a->pile->candidates.items[a->pile->next]);
}

static struct giver first_giver(const struct fair_search *search, const struct quota_node *node)
{
	struct pile *pile = map_get_at(&search->piles, node);
	struct giver best = {.pile = pile && pile->next < pile->candidates.count ? pile : NULL};
	EACH(child, node->children) {
		struct giver giver = first_giver(search, child);
		if (!giver.pile)
			continue;
		giver.node = child;
		giver.share = share_of(search->need->world->kueue, child);
		if (!giver.share.resource && !quota_is_within(search->need->asker->queue, child))
			continue;
		int order = best.node ? giver_compare(search, &giver, &best) : 1;
		best.is_by_chance |= !order;
		if (order > 0)
			best = giver;
	}
	return best;
}

static struct pile *next_pile(struct fair_search *search)
{
	const struct need *need = search->need;
	charge_claims(need->wants, 1);
	struct giver giver = first_giver(search, quota_root(need->asker->queue));
	charge_claims(need->wants, -1);
	search->met_a_tie |= giver.is_by_chance;
	return giver.pile;
}

static bool remove_and_test(struct fair_search *search, struct candidate *candidate,
                            const char *rule)
{
	candidate->rule = rule;
	set_removed(candidate, true);
	PUSH(search->arena, search->removed, candidate);
	return need_is_met(search->need, true);
}

static bool loses_contest(const struct fair_search *search, struct candidate *candidate,
                          bool by_final_share)
{
	struct contest contest = contest_with(search->need, candidate->holder);
	if (by_final_share ? share_compare(contest.ours, contest.left) > 0
	                   : share_compare(contest.ours, contest.theirs) >= 0)
		return false;
	candidate->grounds = (struct grounds){.ground = GROUND_LARGER_SHARE,
	                                      .queue = quota_node_name(contest.their_side),
	                                      .value = contest.theirs.weighted,
	                                      .bar = contest.ours.weighted};
	return true;
}

static bool first_round(struct fair_search *search)
{
	bool by_final_share = search->need->world->kueue->fair_sharing.by_final_share;
	bool is_untested = reclaims_untested(search->need);
	for (struct pile *pile; (pile = next_pile(search));) {
		struct candidate *candidate = pile->candidates.items[pile->next++];
		const char *rule = candidate->kinship == IN_SAME_QUEUE ? WITHIN_QUEUE_RULE
		                   : is_untested                       ? RECLAIM_RULE
		                                                       : NULL;
		while (!rule && candidate && !loses_contest(search, candidate, by_final_share)) {
			PUSH(search->arena, search->passed_over, candidate);
			candidate =
				pile->next < pile->candidates.count ? pile->candidates.items[pile->next++] : NULL;
		}
		if (candidate && remove_and_test(search, candidate, rule ? rule : FAIR_SHARING_RULE))
			return true;
	}
	return false;
}

/* Each queue gives at most one more. */
static bool second_round(struct fair_search *search)
{
	deal(search, search->passed_over);
	for (struct pile *pile; (pile = next_pile(search));) {
		struct candidate *candidate = pile->candidates.items[0];
		pile->next = pile->candidates.count;
		if (loses_contest(search, candidate, false) &&
		    remove_and_test(search, candidate, FAIR_SHARING_RULE))
			return true;
	}
	return false;
}

bool remove_by_shares(struct arena *arena, const struct need *need, candidate_list candidates)
{
	const struct fair_sharing *fair = &need->world->kueue->fair_sharing;
	struct fair_search search = {.arena = arena, .need = need};
	deal(&search, candidates);
	if (!first_round(&search) &&
	    !(fair->by_final_share && fair->by_initial_share && second_round(&search)))
		return false;
	spare_the_needless(need, search.removed, true);
	EACH(candidate, search.removed)
		candidate->may_differ = search.met_a_tie;
	return true;
}
