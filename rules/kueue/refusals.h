#ifndef RULES_KUEUE_REFUSALS_H
#define RULES_KUEUE_REFUSALS_H

/* Where a Workload stands, as a refusal. */

#include "rules/kueue/admission.h"
#include "rules/model/refusal.h"

/* For a standing between STANDING_UNREAD and ADMITTED. */
struct refusal standing_refusal(struct world *world, const struct workload_state *workload_state);
struct refusal kueue_down(const struct world *world, const struct job_state *job_state);
/* False unless a pod waits at a gate that no modelled system lifts. The rule is its name. */
bool find_scheduling_gate(const struct job_state *job_state, struct refusal *refusal);
/* With no name if its LocalQueue is not known. */
struct object_name cluster_queue_of(const struct workload_state *workload_state);

#endif
