#ifndef RULES_NODES_REPORTS_H
#define RULES_NODES_REPORTS_H

/* What a scheduler writes on a pod that it cannot place. Volcano repeats kube-scheduler's words. */

#include "rules/model/reports.h"

/* The most telling PodScheduled message of its unbound pods, or NULL. */
const char *scheduler_message(struct arena *arena, const struct job_state *job_state);
/* False unless that message names a cause. */
bool reported_node_refusal(struct world *world, const struct job_state *job_state,
                           struct refusal *refusal);
bool scheduler_blames_volumes(struct world *world, const struct job_state *job_state);

#endif
