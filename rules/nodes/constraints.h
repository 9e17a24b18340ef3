#ifndef RULES_NODES_CONSTRAINTS_H
#define RULES_NODES_CONSTRAINTS_H

/* The node filters that depend on other pods: required affinity, anti-affinity and spread. */

#include "rules/nodes/filters.h"
#include "rules/nodes/neighbours.h"

struct constraint {
	enum { ATTRACTS, REPELS, SPREADS } type;
	const char *key; /* the node label that names a domain */
	bool counts_itself;
	int64_t max_skew, min_domains;
	size_t total, fewest;
	const struct domains *domains;
	uint32_t *counts;        /* by domain */
	LIST(uint32_t) occupied; /* the domains with a count */
	size_t eligible;         /* how many domains a spread is over */
};

typedef LIST(struct constraint) constraint_list;

struct context {
	struct arena *arena;
	struct world *world;
	const struct node_policy *policy;
	bool on_empty;      /* other pods take no room and repel nothing, but still attract */
	task_list siblings; /* a term that one of these could meet, once placed, is left out */
	task_list on_trial;
};

/* What pods like `task` must respect, given those that are bound or on trial. */
constraint_list constraints_for(const struct context *context, const struct task *task);
/* The constraint that keeps one more such pod off the node, or NULL. */
const struct constraint *constraint_against(constraint_list constraints,
                                            const struct node_state *node_state);
void constraints_note_placed(struct arena *arena, constraint_list constraints,
                             const struct node_state *node_state);
/* The key of an affinity to its own kind that no pod has fixed a domain for yet, or NULL. */
const char *constraints_open_key(constraint_list constraints);

#endif
