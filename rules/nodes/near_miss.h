#ifndef RULES_NODES_NEAR_MISS_H
#define RULES_NODES_NEAR_MISS_H

/* The nodes that a pod which matches none comes closest to. */

#include "rules/nodes/filters.h"

/* A label on the nodes that a selector which matches none was probably meant to name. */
struct near_label {
	const struct label *asked; /* NULL if there is none */
	struct label found;
};
struct near_label find_near_label(const struct world *world, const struct pod_shape *shape);
/* The first node that is out for that reason, or NULL. */
const struct node_state *node_out_for(const struct world *world, const struct node_policy *policy,
                                      const struct pod_shape *shape, enum mismatch reason);

#endif
