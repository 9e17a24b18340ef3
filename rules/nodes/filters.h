#ifndef RULES_NODES_FILTERS_H
#define RULES_NODES_FILTERS_H

/* The node filters that do not depend on what else runs. */

#include "rules/model/world.h"

/* Why a node is out, in the order that the counts are shown. */
enum mismatch {
	NODE_MATCHES,
	NODE_IS_HIDDEN,
	NODE_LACKS_RESOURCE,
	NODE_NOT_SELECTED,
	NODE_IN_OTHER_GROUP,
	NODE_IS_CORDONED,
	NODE_IS_TAINTED,
	MISMATCH_COUNT
};

enum node_filter {
	FILTER_SELECTORS = 1 << 0,
	FILTER_TAINTS = 1 << 1,
	FILTER_CORDONS = 1 << 2,
	FILTER_PORTS = 1 << 3,
	FILTER_POD_AFFINITY = 1 << 4,
	FILTER_SPREAD = 1 << 5,
	FILTER_CLAIMS = 1 << 6,
	KUBE_SCHEDULER_FILTERS = 2 * FILTER_CLAIMS - 1,
};

/* The nodes that a scheduler works with. */
struct node_scope {
	label_set any_of; /* its own selector; empty selects all */
	node_state_list seen;
	struct map unseen; /* by address */
};

/* How one scheduler filters nodes for one group. */
struct node_policy {
	uint64_t filters;
	const struct node_scope *scope; /* NULL for all nodes */
	/* Volcano's nodegroup plugin, or NULL. */
	bool (*admits)(const void *context, const struct node_state *node_state);
	const void *context;
};

bool scope_selects(const struct node_scope *scope, const struct node_state *node_state);
bool node_is_selected(const struct node_state *node_state, const struct pod_spec *spec);
/* A dimension that the pod asks for and the node does not offer at all, or NO_DIMENSION. */
int node_lacks(const struct node_state *node_state, const struct pod_shape *shape);
enum mismatch node_mismatch(const struct node_policy *policy, const struct node_state *node_state,
                            const struct pod_shape *shape);
/* The nodes that match; the same nodes make the same list. */
const node_state_list *matching_nodes(struct world *world, const struct node_policy *policy,
                                      const struct pod_shape *shape);
/* The first claim that the pod mounts and its namespace is known to lack, or NULL. */
const char *missing_claim(const struct world *world, const struct task *task);

#endif
