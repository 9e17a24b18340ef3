#ifndef RULES_KUEUE_PROTECTION_H
#define RULES_KUEUE_PROTECTION_H

/* What Kueue tells of evictions that it does not carry out now. */

#include "rules/kueue/admission.h"
#include "rules/model/protection.h"

/* False if eviction is beside the point: its queue has no policy, and outranks no holder. */
bool find_futile_eviction(struct world *world, struct workload_state *workload_state,
                          struct futile_eviction *futile);
/* The lowest WorkloadPriorityClass with which it would be admitted by evicting, or NULL. */
const struct priority_class *least_class_that_admits(struct world *world,
                                                     const struct workload_state *workload_state);
/* Whether it would be admitted by evicting, were its ClusterQueue's policies those. */
bool would_evict_with(struct world *world, const struct workload_state *workload_state,
                      const struct cluster_queue *changed);
void add_kueue_exposure(struct world *world, const struct job_state *job_state,
                        exposure_list *exposures);
bool find_past_kueue_eviction(struct world *world, const struct job_state *job_state,
                              struct past_eviction *past);

#endif
