#include "rules/kueue/turns.h"

#include "rules/kueue/shares.h"

static int compare_places(const struct workload_state *a, const struct workload_state *b)
{
	if (a->priority != b->priority)
		return COMPARE(b->priority, a->priority);
	if (a->since != b->since)
		return COMPARE(a->since, b->since);
	/* Within one second, the Workload that Kueue has tried is the one that it saw first. */
	bool a_tried = a->workload && object_condition(&a->workload->meta, "QuotaReserved");
	bool b_tried = b->workload && object_condition(&b->workload->meta, "QuotaReserved");
	return a_tried != b_tried ? COMPARE(b_tried, a_tried)
	                          : object_compare_age(a->job_state->subject, b->job_state->subject);
}

static int by_place(const void *left, const void *right)
{
	return compare_places(*(struct workload_state *const *)left,
	                      *(struct workload_state *const *)right);
}

void sort_by_place_in_line(workload_state_list workload_states)
{
	SORT(workload_states, by_place);
}

static int by_borrowing(const void *left, const void *right)
{
	const struct line *a = *(struct line *const *)left, *b = *(struct line *const *)right;
	int by_distance = COMPARE(a->plan.assignment.rank.distance, b->plan.assignment.rank.distance);
	return by_distance ? by_distance : compare_places(a->head, b->head);
}

/* A head, and how the node that it stands for would fare were it admitted. */
struct entrant {
	struct line *line;
	bool borrows;
	struct share share;
};

static struct entrant entrant_for(const struct kueue *kueue, struct line *line,
                                  const struct quota_node *node)
{
	claim_list wants = line->plan.need.wants;
	charge_claims(wants, 1);
	struct entrant entrant = {line, false, share_of(kueue, node)};
	EACH_AT(want, wants)
		entrant.borrows |= want->amount > 0 && quota_is_borrowing(quota_beside(want->cell, node));
	charge_claims(wants, -1);
	return entrant;
}

static bool beats(const struct kueue *kueue, const struct entrant *a, const struct entrant *b)
{
	if (a->borrows != b->borrows && kueue_does(kueue, ADMITS_NON_BORROWERS_FIRST))
		return b->borrows;
	int by_share = share_compare(a->share, b->share);
	return (by_share ? by_share : compare_places(a->line->head, b->line->head)) < 0;
}

/* Each cohort interleaves the orders of its children. */
static line_list fair_order(struct world *world, const struct map *by_queue,
                            const struct quota_node *node)
{
	struct line *own = map_get_at(by_queue, node);
	line_list order = {0};
	LIST(struct branch {
		const struct quota_node *node;
		line_list order;
		struct entrant first;
	}) branches = {0};
	if (own)
		PUSH(&world->cycle, order, own);
	EACH(child, node->children) {
		line_list below = fair_order(world, by_queue, child);
		if (below.count)
			PUSH(&world->cycle, branches,
			     (struct branch){child, below, entrant_for(world->kueue, below.items[0], child)});
	}
	while (branches.count) {
		struct branch *best = branches.items;
		EACH_AT(branch, branches)
			best = beats(world->kueue, &branch->first, &best->first) ? branch : best;
		PUSH(&world->cycle, order, *best->order.items++);
		if (--best->order.count)
			best->first = entrant_for(world->kueue, best->order.items[0], best->node);
		else
			*best = branches.items[--branches.count];
	}
	return order;
}

void sort_by_turn(struct world *world, line_list lines)
{
	SORT(lines, by_borrowing);
	if (!world->kueue->fair_sharing.is_on || lines.count < 2)
		return;
	struct map by_queue = {0}, seen = {0};
	line_list order = {0};
	EACH(line, lines)
		map_put_at(&world->cycle, &by_queue, line->head->queue, line);
	EACH(line, lines) {
		const struct quota_node *root = quota_root(line->head->queue);
		line_list its =
			map_get_at(&seen, root) ? (line_list){0} : fair_order(world, &by_queue, root);
		map_put_at(&world->cycle, &seen, root, root);
		EACH(next, its)
			PUSH(&world->cycle, order, next);
	}
	for (size_t i = 0; i < order.count; i++)
		lines.items[i] = order.items[i];
}
