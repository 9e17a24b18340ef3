#include "rules/kueue/candidates.h"

#include "core/base/text.h"
#include "rules/kueue/shares.h"

struct roster {
	workload_state_list holders;
	size_t sorted; /* how many at the front are in order */
	int64_t lowest_priority;
};

void add_holder(struct world *world, struct workload_state *holder)
{
	struct roster *roster = map_get_at(&world->kueue->holders, holder->queue);
	if (!roster) {
		roster = NEW(&world->cycle, struct roster);
		roster->lowest_priority = holder->priority;
		map_put_at(&world->cycle, &world->kueue->holders, holder->queue, roster);
	}
	roster->lowest_priority = LESSER(roster->lowest_priority, holder->priority);
	PUSH(&world->cycle, roster->holders, holder);
}

static int compare_holders(const struct workload_state *a, const struct workload_state *b)
{
	if (a->priority != b->priority)
		return COMPARE(a->priority, b->priority);
	if (a->reserved_at != b->reserved_at)
		return COMPARE(b->reserved_at, a->reserved_at);
	return text_compare(a->workload ? a->workload->meta.uid : NULL,
	                    b->workload ? b->workload->meta.uid : NULL);
}

static int by_dispensability(const void *left, const void *right)
{
	return compare_holders(*(struct workload_state *const *)left,
	                       *(struct workload_state *const *)right);
}

/* Sorted once a cycle. The few that are admitted after that are moved into place. */
static void sort_roster(struct roster *roster)
{
	struct workload_state **holders = roster->holders.items;
	if (!roster->sorted)
		SORT(roster->holders, by_dispensability);
	for (size_t next = roster->sorted; next && next < roster->holders.count; next++) {
		for (size_t at = next; at && compare_holders(holders[at], holders[at - 1]) < 0; at--) {
			struct workload_state *moved = holders[at];
			holders[at] = holders[at - 1];
			holders[at - 1] = moved;
		}
	}
	roster->sorted = roster->holders.count;
}

workload_state_list holders_in(const struct world *world, const struct quota_node *queue)
{
	const struct roster *roster = map_get_at(&world->kueue->holders, queue);
	return roster ? roster->holders : (workload_state_list){0};
}

bool holds_what_is_short(const struct need *need, const struct workload_state *holder)
{
	EACH_AT(want, need->wants)
		EACH_AT(claim, holder->held)
			if (want->is_short && claim->cell->column == want->cell->column)
				return true;
	return false;
}

static bool policy_reaches(const struct workload_state *asker, const struct quota_node *queue,
                           int64_t priority, int64_t since)
{
	const struct cluster_queue *own = asker->queue->object;
	const char *policy = queue == asker->queue ? own->preempt_within : own->reclaim_within_cohort;
	return policy && (priority < asker->priority || text_equal(policy, "Any") ||
	                  (priority == asker->priority && since > asker->since &&
	                   text_equal(policy, "LowerOrNewerEqualPriority")));
}

bool policy_allows(const struct workload_state *asker, const struct workload_state *holder)
{
	return policy_reaches(asker, holder->queue, holder->priority, holder->since);
}

static bool goes_by_hierarchy(const struct kueue *kueue)
{
	return !kueue->fair_sharing.is_on && kueue_does(kueue, RECLAIMS_BY_HIERARCHY);
}

const struct quota_node *shielded_by(const struct need *need, const struct quota_node *queue)
{
	for (; !quota_is_within(need->asker->queue, queue); queue = queue->parent) {
		if (!borrows_what_is_short(need, queue))
			return queue;
		if (!goes_by_hierarchy(need->world->kueue))
			break;
	}
	return NULL;
}

bool is_owed_by(const struct need *need, const struct quota_node *queue)
{
	for (const struct quota_node *node = need->asker->queue; !quota_is_within(queue, node);
	     node = node->parent) {
		bool holds_all = true;
		EACH_AT(want, need->wants)
			holds_all = holds_all && holds_within(want->cell, want->amount, node);
		if (holds_all)
			return true;
	}
	return false;
}

bool yields_to_borrower(const struct workload_state *asker, const struct workload_state *holder)
{
	const struct cluster_queue *own = asker->queue->object;
	return own->preempt_to_borrow && holder->priority < asker->priority &&
	       holder->priority <= own->borrowing_threshold;
}

static void gather(struct arena *arena, const struct need *need, const struct quota_node *node,
                   candidate_list *found)
{
	const struct workload_state *asker = need->asker;
	EACH(child, node->children)
		gather(arena, need, child, found);
	struct roster *roster = map_get_at(&need->world->kueue->holders, node);
	if (!roster || !policy_reaches(asker, node, roster->lowest_priority, INT64_MAX) ||
	    shielded_by(need, node))
		return;
	enum kinship kinship = node == asker->queue ? IN_SAME_QUEUE
	                       : goes_by_hierarchy(need->world->kueue) && is_owed_by(need, node)
	                           ? OWES_QUOTA
	                           : BORROWS_TOO;
	sort_roster(roster);
	EACH(holder, roster->holders) {
		if (!policy_reaches(asker, node, holder->priority, INT64_MAX))
			break;
		if (!holds_what_is_short(need, holder) || !policy_allows(asker, holder) ||
		    !may_evict(need->world, asker->job_state, holder->job_state))
			continue;
		struct candidate *candidate = NEW(arena, struct candidate);
		*candidate = (struct candidate){.holder = holder,
		                                .kinship = kinship,
		                                .yields_to_borrower = kinship == BORROWS_TOO &&
		                                                      yields_to_borrower(asker, holder)};
		PUSH(arena, *found, candidate);
	}
}

int candidate_compare(const struct candidate *a, const struct candidate *b)
{
	const struct workload_state *one = a->holder, *other = b->holder;
	if (one->is_being_evicted != other->is_being_evicted)
		return COMPARE(other->is_being_evicted, one->is_being_evicted);
	return a->kinship != b->kinship ? COMPARE(a->kinship, b->kinship) : compare_holders(one, other);
}

static int by_turn(const void *left, const void *right)
{
	return candidate_compare(*(struct candidate *const *)left, *(struct candidate *const *)right);
}

candidate_list find_candidates(struct arena *arena, const struct need *need)
{
	const struct quota_node *queue = need->asker->queue;
	candidate_list found = {0};
	gather(arena, need, queue->object->reclaim_within_cohort ? quota_root(queue) : queue, &found);
	bool is_sorted = true;
	for (size_t i = 1; is_sorted && i < found.count; i++)
		is_sorted = candidate_compare(found.items[i - 1], found.items[i]) <= 0;
	if (!is_sorted)
		SORT(found, by_turn);
	return found;
}

void set_removed(struct candidate *candidate, bool is_removed)
{
	if (candidate->is_removed != is_removed)
		charge_holding(candidate->holder, is_removed ? -1 : 1);
	candidate->is_removed = is_removed;
}

void spare_the_needless(const struct need *need, candidate_list removed, bool may_borrow)
{
	for (size_t i = removed.count; i-- > 1;) {
		set_removed(removed.items[i - 1], false);
		set_removed(removed.items[i - 1], !need_is_met(need, may_borrow));
	}
}
