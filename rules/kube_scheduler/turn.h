#ifndef RULES_KUBE_SCHEDULER_TURN_H
#define RULES_KUBE_SCHEDULER_TURN_H

/* One pod's turn: its filters, run on a node as it is or as it would be. */

#include "rules/kube_scheduler/state.h"
#include "rules/nodes/packing.h"

/* Stands for what the real scheduler leaves to chance. */
struct dice {
	unsigned short state[3];
	bool is_loaded; /* it always rolls 0 */
	bool were_rolled;
};

/* A seed of 0 gives loaded ones. */
struct dice dice_for(unsigned seed);
/* A number below `sides`. */
size_t roll(struct dice *dice, size_t sides);

/* The order of the rest may change. */
void drop_task(task_list *tasks, const struct task *task);

struct pod_turn {
	struct attempt attempt;
	const struct task *task;
	int64_t priority;
	const node_state_list *node_states; /* that match it */
	constraint_list constraints;
	const task_list *nominees; /* by the node's index: pods for which room is being made; or NULL */
	struct dice *dice;
	size_t tests; /* of nodes and pods, so far */
};

struct pod_turn begin_turn(struct arena *arena, struct world *world, const struct task *task);
/* Whether the pod fits on a node that matches it, beside the pods that are nominated for it. */
bool fits_on(struct pod_turn *turn, const struct node_state *node_state);

/* A copy of a node, from which pods can be taken to see whether the pod then fits. */
struct sketch {
	struct pod_turn *turn;
	struct node_state node_state;
};

/* Only one may be open in a turn, and no other node tested until it is closed. */
void sketch_open(struct sketch *sketch, struct pod_turn *turn, const struct node_state *node_state);
void sketch_add(struct sketch *sketch, struct task *task);
void sketch_remove(struct sketch *sketch, const struct task *task);
bool sketch_fits(struct sketch *sketch);
void sketch_close(struct sketch *sketch);

#endif
