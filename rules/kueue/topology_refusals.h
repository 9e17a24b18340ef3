#ifndef RULES_KUEUE_TOPOLOGY_REFUSALS_H
#define RULES_KUEUE_TOPOLOGY_REFUSALS_H

/* Why a Workload's pods find no place in their flavor's topology. */

#include "rules/kueue/admission.h"

struct placement_refusal {
	struct topology_refusal topology; /* its role is the pod set's */
	const struct placement_ask *ask;
	size_t unsuited_nodes; /* by taints, selector or affinity */
};

/* False if its latest try finds places at that vacancy. The domains are listed in `arena`. */
bool find_placement_refusal(struct arena *arena, struct world *world,
                            const struct workload_state *workload_state, enum vacancy vacancy,
                            struct placement_refusal *refused);

#endif
