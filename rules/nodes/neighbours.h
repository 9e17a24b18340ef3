#ifndef RULES_NODES_NEIGHBOURS_H
#define RULES_NODES_NEIGHBOURS_H

/* Indexes that spare a constraint a walk over every node and pod. Each is made on first use. */

#include "rules/model/world.h"

/* The values of one node label, numbered from 1. */
struct domains {
	uint32_t *of_node; /* by the node's index; 0 if it lacks the label */
	size_t count;
};

const struct domains *domains_of(struct world *world, const char *key);
/* The pods on nodes that the selector may match, and perhaps others. Good until one is bound. */
task_list placed_candidates(struct world *world, selector pods);
/* The pods on nodes that have a required anti-affinity, and perhaps some that have left. */
task_list placed_repellers(struct world *world);

#endif
