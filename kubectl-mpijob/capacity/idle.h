#ifndef CAPACITY_IDLE_H
#define CAPACITY_IDLE_H

/* What no pod requests, in a world that has not moved. Amounts are cores, bytes and devices. */

#include "rules/model/world.h"

struct idle_amount {
	const char *resource;
	double idle, total;
};
typedef LIST(struct idle_amount) idle_amounts;

struct idle_node {
	const struct cluster_node *node;
	const char *product;  /* of its GPUs, or NULL */
	idle_amounts amounts; /* in the order of the cluster's */
};

struct idle_product {
	const char *name, *resource;
	size_t nodes;
	double idle, total;
};

struct idle {
	idle_amounts amounts; /* each kind of GPU, the most numerous first; then cpu and memory */
	size_t gpu_kinds;
	LIST(struct idle_node) nodes;
	LIST(struct idle_product *) products;
};

/* What becomes of one idle resource, for one shape of worker. */
struct stranding {
	double taints;        /* and cordons, and nodes that are not Ready */
	double selectors;     /* and whatever else makes a node unsuitable */
	double fragmentation; /* left over on a node, once no more workers fit there */
	double usable;
	double quota;                  /* of the usable: what no queue would give */
	double scattered, most_on_one; /* on suitable nodes: of those partly in use, and of the best */
	int64_t slots;
	string_list taint_texts;
};

struct idle measure_idle(struct arena *arena, struct world *world);
/* Fills all but `quota`. */
struct stranding measure_stranding(struct arena *arena, struct world *world,
                                   const struct task *worker, const char *resource);

#endif
