#ifndef RULES_KUEUE_PODS_H
#define RULES_KUEUE_PODS_H

/* What Kueue adds to the pods of a Workload that it has admitted. */

#include "rules/kueue/admission.h"

/* The job's role that a pod set, which may be a Workload's, stands for; or NULL. */
const struct role *role_of_pod_set(const struct job *job, const struct role *pod_set);
/* The flavors' labels and tolerations. */
void kueue_amend_pod(struct world *world, const struct job_state *job_state,
                     const struct role *role, struct pod_spec *spec);

typedef LIST(struct pod_shape *) shape_list;
/* One for each pod that the role has yet to get in a topology, each with its leaf's selector. */
shape_list kueue_pinned_shapes(struct world *world, const struct job_state *job_state,
                               const struct role *role, const struct pod_shape *shape);
/* Does the same for the pods that exist, and still wait at Kueue's gate to be told where to go. */
void pin_gated_pods(struct world *world, const struct job_state *job_state);

#endif
