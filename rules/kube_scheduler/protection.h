#ifndef RULES_KUBE_SCHEDULER_PROTECTION_H
#define RULES_KUBE_SCHEDULER_PROTECTION_H

/* What kube-scheduler's preemption does not do for a job, could do to it, and has done. */

#include "rules/model/protection.h"
#include "rules/nodes/refusals.h"

/* False where the cluster uses no priorities, or no pod is in the way. */
bool find_futile_preemption(struct world *world, const struct node_refusal *refused,
                            struct futile_eviction *futile);
/* The lowest class with which the pods would evict their way in, or NULL. */
const struct priority_class *least_class_that_evicts(struct world *world, task_list pending);
void add_preemption_exposure(struct world *world, const struct job_state *job_state,
                             exposure_list *exposures);
bool find_past_preemption(struct world *world, const struct job_state *job_state,
                          struct past_eviction *past);

#endif
