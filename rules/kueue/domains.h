#ifndef RULES_KUEUE_DOMAINS_H
#define RULES_KUEUE_DOMAINS_H

/* A flavor's nodes, arranged by its Topology, and what Kueue counts as taken on them. */

#include "rules/kueue/installation.h"
#include "rules/model/topology.h"

/* What Workloads have in one leaf. Flavors whose leaves are nodes may share it. */
struct leaf_load {
	struct vector held, tried;
};

/* How many pods of one pod set a domain can take. */
struct capacity {
	int64_t pods;
	int64_t usable; /* in whole slices */
};

struct domain {
	const char *name;
	size_t level, order; /* from the top, and by its labels among those of the level */
	LIST(struct domain *) children;
	size_t node_count;

	/* Of a leaf, which is a domain of the lowest level: */
	node_state_list nodes;
	label_set selector; /* that pins a pod to it */
	struct leaf_capacity {
		struct vector allocatable, others; /* the pods that Kueue did not place */
	} * has;
	struct leaf_load *load;

	/* During a placement: */
	struct capacity alone, with_leader;
	bool holds_leader, gets_leader;
	int64_t gets;
};
typedef LIST(struct domain *) domain_list;

struct domain_tree {
	const struct resource_flavor *flavor;
	const struct topology *topology;
	domain_list *levels;
	size_t lowest;
	bool leaves_are_nodes;
	LIST(struct unlabelled) unlabelled;
	string_list out_of_service; /* the flavor's other nodes that are in no domain */
	struct map leaves, suited;
};

/* The pods of one pod set in one leaf. */
struct spot {
	const struct domain_tree *tree;
	const struct domain *leaf;
	const struct role *role;
	struct demand each;
	int64_t pods;
};
typedef LIST(struct spot) spot_list;

bool flavor_has_node(const struct resource_flavor *flavor, const struct cluster_node *node);
/* Ready, and not cordoned. */
bool node_is_in_service(const struct cluster_node *node);
/* NULL unless Kueue places the flavor's pods, and its Topology was read. */
struct domain_tree *domain_tree_of(struct world *world, const char *flavor);
/* The leaf that a node's labels, or a pod's selector, lead to; or NULL. */
struct domain *leaf_with(struct arena *arena, const struct domain_tree *tree, label_set labels);
/* Brings each leaf's `others` up to date. */
void count_other_pods(struct world *world, struct domain_tree *tree);
/* Whether Kueue counts the pod through its Workload. */
bool is_placed_by_kueue(const struct task *task);
/* By leaf: whether Kueue would put such a pod there. */
const bool *suited_leaves(struct world *world, struct domain_tree *tree,
                          const struct pod_spec *spec);
/* What Kueue counts one of the role's pods for. */
struct demand pod_demand(struct world *world, const char *namespace, const struct role *role);
/* A sign of -1 gives them back. */
void charge_spots(spot_list spots, int sign);

#endif
