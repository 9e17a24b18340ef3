#ifndef RULES_NODES_NODE_COUNTS_H
#define RULES_NODES_NODE_COUNTS_H

/* How many nodes each filter leaves a pod, and what it comes closest to matching. */

#include "rules/nodes/filters.h"

/* A filter that turns away some of the nodes that get as far as it. */
struct filter_count {
	const struct node_filter *filter;
	const struct node_state *first_out;
	size_t left;
};
typedef LIST(struct filter_count) filter_count_list;

/* In the order of the filters. */
filter_count_list count_nodes(struct arena *arena, const struct node_query *query);
/* Whether a node would do, were it not outside the scheduler's own selector. */
bool suits_node_out_of_scope(const struct node_query *query);
/* Of the resources that the pod asks for, the one that the fewest nodes offer. */
const char *rarest_resource(const struct world *world, const struct pod_shape *shape);

/* A label on the nodes that a selector which matches none was probably meant to name. */
struct near_label {
	const struct label *asked; /* NULL if there is none */
	struct label found;
};
struct near_label find_near_label(const struct world *world, const struct pod_shape *shape);

#endif
