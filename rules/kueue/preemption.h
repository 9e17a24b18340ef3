#ifndef RULES_KUEUE_PREEMPTION_H
#define RULES_KUEUE_PREEMPTION_H

/* Kueue's classic preemption, within a ClusterQueue and to reclaim lent quota. Not fair sharing. */

#include "rules/kueue/admission.h"

/* If evicting others lets the Workload fit, evicts them, notes them in its job, and returns true.
 */
bool preempt_for(struct world *world, const struct flavor_search *search,
                 struct workload_state *workload_state);

#endif
