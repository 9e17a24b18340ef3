#ifndef RULES_NODES_PACKING_H
#define RULES_NODES_PACKING_H

/*
 * Looks for a way to put a set of pods on the nodes together. The real schedulers score nodes and
 * pick greedily, so finding a packing shows that the pods can fit, not that they will be so placed.
 */

#include "rules/nodes/constraints.h"

/* Pods that are alike. */
struct batch {
	task_list tasks;
	const struct pod_shape *shape;
	const node_state_list *node_states;
};
typedef LIST(struct batch) batch_list;

/* A filter that turns down a node which matches and has the resources. */
struct blocker {
	const struct node_filter *filter; /* NULL if there is none */
	const char *topology_key;         /* of its constraint, or NULL */
};

struct attempt {
	struct packing packing;
	struct blocker refused_by;
};

batch_list batches_of(const struct packing *packing, task_list tasks);
/* How much of one dimension is free on the node, and how many pods of a shape it could take. */
double node_room(const struct node_state *node_state, int dimension, bool on_empty);
size_t node_slots(const struct node_state *node_state, const struct pod_shape *shape,
                  bool on_empty);
/* Whether a node that matches the pod can take it. If not, notes in the attempt what refused. */
bool node_takes(struct attempt *attempt, const struct task *task, constraint_list constraints,
                const struct node_state *node_state);
/* Whether any of its nodes has the resources for one of its pods. Cheap on a full cluster. */
bool any_has_room(const struct packing *packing, const struct batch *batch);
/* The most pods of the batch that fit with no other batch beside them. Leaves nothing placed. */
size_t attempt_alone(struct attempt *attempt, const struct batch *batch);
/* Whether all the batches fit at once. Leaves nothing placed. */
bool packing_exists(const struct packing *packing, batch_list batches);

typedef LIST(struct placement) placement_list;

/* Where place_together would put the tasks; empty if nowhere. Binds nothing. */
placement_list find_placements(struct arena *arena, struct world *world,
                               const struct node_policy *policy, task_list tasks);
/* Binds all the tasks, or none. */
bool place_together(struct world *world, const struct node_policy *policy, task_list tasks);
/* Binds one, if there is room. */
bool place_one(struct world *world, const struct node_policy *policy, struct task *task);

#endif
