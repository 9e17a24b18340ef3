#ifndef RULES_KUBE_SCHEDULER_VICTIMS_H
#define RULES_KUBE_SCHEDULER_VICTIMS_H

/* The DefaultPreemption plugin: on which node, and at whose expense, room is made for one pod. */

#include "rules/kube_scheduler/turn.h"
#include "rules/model/grounds.h"

struct victim_pod {
	struct task *task;
	const struct disruption_budget *broken; /* or NULL */
};
typedef LIST(struct victim_pod) victim_pod_list;

struct room_plan {
	struct node_state *node_state; /* NULL if eviction makes room on none */
	victim_pod_list victims;
	enum preference preference;
	bool is_from_sample; /* the scheduler compares only some nodes, from a random one on */
};

/* `charged` are the pods whose eviction the budgets have learnt of since the snapshot. */
struct room_plan plan_room(struct pod_turn *turn, task_list charged);
bool budget_covers(const struct disruption_budget *budget, const struct task *task);

#endif
