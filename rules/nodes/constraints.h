#ifndef RULES_NODES_CONSTRAINTS_H
#define RULES_NODES_CONSTRAINTS_H

/* The node filters that depend on other pods: required affinity, anti-affinity and spread. */

#include "rules/nodes/filters.h"
#include "rules/nodes/neighbours.h"

struct placement {
	const struct task *task;
	const struct node_state *node_state;
};

struct constraint {
	const struct node_filter *filter;
	const char *key;             /* the node label that names a domain */
	const struct pod_term *term; /* the pod's own; NULL for those of the pods that repel it */
	const struct spread *spread;
	bool counts_itself;
	int64_t total;
	int64_t fewest, next_fewest; /* the two lowest counts of a spread's domains */
	int64_t supposed;            /* pods more or fewer on the one node that is being tested */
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
/*
 * Supposes one pod more or, with a sign of -1, one fewer on the node, which must be the only one
 * tested until the supposition is undone. Returns whether that pod stands in the way of `task`.
 */
bool constraints_suppose(const struct packing *packing, const struct task *task,
                         constraint_list *constraints, struct placement other, int sign);
void constraints_suppose_nothing(constraint_list constraints);
/* Whether the term, which is one of `owner`'s, selects the other pod. */
bool term_matches(const struct world *world, const struct pod_term *term, const struct task *owner,
                  const struct task *other);
/* The key of an affinity to its own kind that no pod has fixed a domain for yet, or NULL. */
const char *constraints_open_key(constraint_list constraints);

#endif
