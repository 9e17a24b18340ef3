#ifndef RULES_KUEUE_PLACEMENT_H
#define RULES_KUEUE_PLACEMENT_H

/* Kueue's topology-aware scheduling: which leaves a Workload's pods get. */

#include "rules/kueue/domains.h"

/* One pod set to place, with the launcher that its group ties to it. */
struct placement_ask {
	struct domain_tree *tree;
	const struct pod_set *set, *leader; /* the second may be NULL */
	enum topology_mode mode;
	size_t level, slice_level;
	int64_t *slice_sizes; /* by level: its domains take pods in multiples of this */
	int64_t pods;
};
/* In the order that they are placed, with no going back. */
typedef LIST(struct placement_ask) layout;

/* What to leave out of the nodes' use. */
enum vacancy { AS_IT_IS, WITHOUT_WORKLOADS, WITHOUT_ANY_POD };

void add_ask(struct arena *arena, layout *asks, struct domain_tree *tree,
             const struct pod_set *set);
/* The first that finds no place; or NULL, and then `spots` is filled unless it is NULL. */
const struct placement_ask *place_layout(struct world *world, layout asks, enum vacancy vacancy,
                                         spot_list *spots);
/* Sets every domain's capacities for that pod set alone. */
void count_capacities(struct world *world, const struct placement_ask *ask, enum vacancy vacancy);
double leaf_free(const struct domain *leaf, int dimension, enum vacancy vacancy);

#endif
