#ifndef RULES_NODES_CONSTRAINTS_H
#define RULES_NODES_CONSTRAINTS_H

/* The node filters that depend on other pods: required affinity, anti-affinity and spread. */

#include "rules/nodes/filters.h"
#include "rules/nodes/neighbours.h"

struct constraint {
	const struct node_filter *filter;
	const char *key; /* the node label that names a domain */
	bool counts_itself;
	int64_t max_skew, min_domains;
	size_t total, fewest;
	const struct domains *domains;
	uint32_t *counts;        /* by domain */
	LIST(uint32_t) occupied; /* the domains with a count */
	size_t eligible;         /* how many domains a spread is over */
};

typedef struct constraint_list {
	struct constraint *items;
	size_t count, capacity;
} constraint_list;

/* What pods like `task` must respect, given those that are bound or on trial. */
constraint_list constraints_for(const struct packing *packing, const struct task *task);
/* The constraint that keeps one more such pod off the node, or NULL. */
const struct constraint *constraint_against(constraint_list constraints,
                                            const struct node_state *node_state);
void constraints_note_placed(struct arena *arena, constraint_list constraints,
                             const struct node_state *node_state);
/* The key of an affinity to its own kind that no pod has fixed a domain for yet, or NULL. */
const char *constraints_open_key(constraint_list constraints);

#endif
