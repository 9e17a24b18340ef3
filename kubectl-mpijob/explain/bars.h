#ifndef EXPLAIN_BARS_H
#define EXPLAIN_BARS_H

/* What the pictures of both queue trees are drawn with. */

#include "kubectl-mpijob/diagnose/findings/table.h"

/* Used, then reserved, along a scale that ends at `whole`, with a mark at `share` if that is above
 * 0. */
const char *usage_bar(struct arena *arena, double used, double reserved, double share,
                      double whole);

/* What stands before a queue's name, and before the lines below it. */
struct branch {
	const char *own, *below;
};
#define TRUNK ((struct branch){"", ""})
struct branch branch_of(struct arena *arena, struct branch parent, bool is_last);

#endif
