#ifndef RULES_KUEUE_SHARES_H
#define RULES_KUEUE_SHARES_H

/* How much a queue or cohort borrows, and from how far up its tree. */

#include "rules/kueue/installation.h"
#include "rules/model/grounds.h"

/* The largest part, in thousandths, that it borrows of any resource that its parent can lend. */
struct share {
	double unweighted;
	double weighted;      /* infinite for a borrower of weight 0 */
	const char *resource; /* NULL if it borrows nothing */
	double borrowed, lendable;
};

double quota_weight(const struct quota_node *node);
/* Needs the tree's cells to have been filled. */
struct share share_of(const struct kueue *kueue, const struct quota_node *node);
int share_compare(struct share a, struct share b);

/* Whether `top` has that much more for the cell's queue, without borrowing from above itself. */
bool holds_within(const struct quota_cell *cell, quantity wanted, const struct quota_node *top);
/* The lowest node from the cell's up that does; NULL if not even the root does. */
const struct quota_node *lowest_that_holds(const struct quota_cell *cell, quantity wanted);
/* How many tiers of cohorts that takes: 0 if the queue need not borrow. */
int borrowing_distance(const struct quota_cell *cell, quantity wanted);

struct object_name quota_node_name(const struct quota_node *node);
/* That the cell's node borrows there, or does not. */
struct grounds usage_grounds(const struct quota_cell *cell);

#endif
