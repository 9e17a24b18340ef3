#ifndef RULES_KUBE_SCHEDULER_POD_BY_POD_H
#define RULES_KUBE_SCHEDULER_POD_BY_POD_H

/*
 * Places pods that no plugin holds together. Where the order of the turns, a tie or the timing can
 * change the result, many plays are compared, and what they disagree on is marked as uncertain.
 */

#include "rules/model/world.h"

/* Where the real scheduler is making room for the pod, or NULL. */
struct node_state *nominated_node(const struct world *world, const struct task *task);
/* Whether a packing that takes them all is as good an answer as a play. */
bool packing_will_do(struct world *world, task_list pending);
/* Whether some of the pods hold a nominated node, or may get one by preemption. */
bool may_get_room_made(struct world *world, task_list pending);
/* Binds and evicts as the likeliest play does. Returns whether it changed anything. */
bool place_pod_by_pod(struct world *world, task_list pending);
/* Whether one play places them all by evicting, at their own priority or else at `*priority`. */
bool preemption_would_do(struct world *world, task_list pending, const int64_t *priority);
/* Whether the job starts in some plays and not in others. The world then has one of the latter. */
bool start_is_chancy(struct world *world, const struct job_state *job_state);

#endif
