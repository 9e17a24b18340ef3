#include "rules/kueue/need.h"

enum { MOST_REMEMBERED = 8 };

bool need_has_quota(const struct need *need, bool may_borrow)
{
	EACH_AT(want, need->wants) {
		const struct quota_cell *cell = want->cell;
		if ((want->amount > 0 && want->amount > quota_available(cell)) ||
		    (!may_borrow && cell->used + want->amount > cell->nominal))
			return false;
	}
	return true;
}

bool need_is_met(const struct need *need, bool may_borrow)
{
	return need_has_quota(need, may_borrow) &&
	       !place_layout(need->world, need->asks, AS_IT_IS, NULL);
}

bool borrows_what_is_short(const struct need *need, const struct quota_node *node)
{
	EACH_AT(want, need->wants)
		if (want->is_short && quota_is_borrowing(quota_beside(want->cell, node)))
			return true;
	return false;
}

static bool pods_ask_no_less(const struct pod_set *a, const struct pod_set *b)
{
	if (!a || !b)
		return a == b;
	const struct pod_spec *ours = a->role->spec, *theirs = b->role->spec;
	EACH_AT(part, b->each)
		if (demand_amount(a->each, part->dimension) < part->amount)
			return false;
	return a->role->replicas >= b->role->replicas &&
	       a->role->annotations.items == b->role->annotations.items &&
	       ours->node_selector.items == theirs->node_selector.items &&
	       ours->node_terms.items == theirs->node_terms.items &&
	       ours->tolerations.items == theirs->tolerations.items;
}

/* A launcher that asks for more may go elsewhere, and so leave the workers more room. */
static bool leaves_no_more_room(const struct placement_ask *a, const struct placement_ask *b,
                                bool is_last)
{
	return a->tree == b->tree && pods_ask_no_less(a->set, b->set) &&
	       pods_ask_no_less(a->leader, b->leader) && (is_last || pods_ask_no_less(b->set, a->set));
}

static bool asks_no_less(const struct need *a, const struct need *b, enum search search)
{
	if (a->asks.count != b->asks.count)
		return false;
	for (size_t i = 0; i < a->asks.count; i++)
		if (!leaves_no_more_room(&a->asks.items[i], &b->asks.items[i], i + 1 == a->asks.count))
			return false;
	if (search != SEARCH_FOR_VICTIMS)
		return true;
	if (a->wants.count != b->wants.count || a->asker->priority != b->asker->priority ||
	    a->asker->since < b->asker->since)
		return false;
	for (size_t i = 0; i < a->wants.count; i++) {
		const struct quota_claim *ours = &a->wants.items[i], *theirs = &b->wants.items[i];
		if (ours->cell != theirs->cell || ours->is_short != theirs->is_short ||
		    ours->amount < theirs->amount)
			return false;
	}
	return true;
}

struct failures {
	size_t moment, count;
	struct need latest[MOST_REMEMBERED];
};

static struct failures *failures_for(const struct need *need, enum search search)
{
	struct world *world = need->world;
	struct map *by_queue = &world->kueue->failures;
	struct failures *all = map_get_at(by_queue, need->asker->queue);
	if (!all) {
		all = NEW_ARRAY(&world->cycle, struct failures, SEARCH_FOR_VICTIMS + 1);
		map_put_at(&world->cycle, by_queue, need->asker->queue, all);
	}
	if (all[search].moment != world->changes)
		all[search].count = 0;
	all[search].moment = world->changes;
	return &all[search];
}

bool is_bound_to_fail(const struct need *need, enum search search)
{
	const struct failures *failures = failures_for(need, search);
	for (size_t i = 0; i < LESSER(failures->count, MOST_REMEMBERED); i++)
		if (asks_no_less(need, &failures->latest[i], search))
			return true;
	return false;
}

void remember_failure(const struct need *need, enum search search)
{
	/* One that has just been evicted may not evict in return, which others may. */
	if (search == SEARCH_FOR_VICTIMS && need->asker->job_state->losses.count)
		return;
	struct failures *failures = failures_for(need, search);
	failures->latest[failures->count++ % MOST_REMEMBERED] = *need;
}
