#include "rules/kueue/shares.h"

#include <math.h>

#include "core/base/text.h"

double quota_weight(const struct quota_node *node)
{
	return node->object ? node->object->weight : 1;
}

/* In whole numbers, as Kueue has them, since equal shares must come out equal. */
static double counted(const char *resource, quantity amount)
{
	return text_equal(resource, "cpu") ? quantity_millis(amount) : quantity_units(amount);
}

static struct share share_in(const struct quota_node *node, const char *resource)
{
	quantity borrowed = 0, lendable = 0;
	EACH(cell, node->columns) {
		if (!text_equal(cell->resource, resource))
			continue;
		borrowed += GREATER(0, cell->used - cell->subtree);
		lendable += quota_potential(cell->parent);
	}
	return (struct share){.unweighted = lendable > 0 ? counted(resource, borrowed) * 1000 /
	                                                       counted(resource, lendable)
	                                                 : 0,
	                      .resource = resource,
	                      .borrowed = quantity_real(borrowed),
	                      .lendable = quantity_real(lendable)};
}

struct share share_of(const struct kueue *kueue, const struct quota_node *node)
{
	struct share largest = {0};
	EACH(cell, node->columns) {
		if (!node->parent || !quota_is_borrowing(cell))
			continue;
		struct share share = share_in(node, cell->resource);
		if (!largest.resource || share.unweighted > largest.unweighted)
			largest = share;
	}
	double weight = quota_weight(node);
	if (largest.unweighted <= 0)
		return largest;
	if (weight <= 0)
		largest.weighted = INFINITY;
	else if (kueue_does(kueue, SHARES_ARE_EXACT))
		largest.weighted = largest.unweighted / weight;
	else
		largest.weighted = fmax(floor(floor(largest.unweighted) / weight),
		                        kueue_does(kueue, BORROWERS_SHARE_IS_POSITIVE));
	return largest;
}

int share_compare(struct share a, struct share b)
{
	return isinf(a.weighted) && isinf(b.weighted) ? COMPARE(a.unweighted, b.unweighted)
	                                              : COMPARE(a.weighted, b.weighted);
}

bool holds_within(const struct quota_cell *cell, quantity wanted, const struct quota_node *top)
{
	for (; cell->node != top; cell = cell->parent)
		wanted -= GREATER(0, quota_kept(cell) - cell->used);
	return cell->used + GREATER(wanted, 0) <= cell->subtree;
}

const struct quota_node *lowest_that_holds(const struct quota_cell *cell, quantity wanted)
{
	const struct quota_node *node = cell->node;
	while (node && !holds_within(cell, wanted, node))
		node = node->parent;
	return node;
}

int borrowing_distance(const struct quota_cell *cell, quantity wanted)
{
	const struct quota_node *node = lowest_that_holds(cell, wanted);
	return (node ? node : quota_root(cell->node))->height;
}

struct object_name quota_node_name(const struct quota_node *node)
{
	return (struct object_name){node->is_cohort ? KIND_COHORT : KIND_CLUSTER_QUEUE, node->name};
}

struct grounds usage_grounds(const struct quota_cell *cell)
{
	return (struct grounds){.ground =
	                            quota_is_borrowing(cell) ? GROUND_BORROWING : GROUND_NOT_BORROWING,
	                        .queue = quota_node_name(cell->node),
	                        .resource = cell->resource,
	                        .value = quantity_real(cell->used),
	                        .bar = quantity_real(cell->subtree)};
}
