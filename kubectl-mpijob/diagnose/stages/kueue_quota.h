#ifndef DIAGNOSE_STAGES_KUEUE_QUOTA_H
#define DIAGNOSE_STAGES_KUEUE_QUOTA_H

/* Puts into words why a Workload does not fit its ClusterQueue. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/kueue/admission.h"

/* "ClusterQueue/research", or NULL if its LocalQueue is not known. */
const char *cluster_queue_reference(const struct findings *findings,
                                    const struct workload_state *workload_state);
/* With `is_held`, the claims are charged already and count as free to the job itself. */
struct table quota_table(struct findings *findings, claim_list claims, bool is_held);
struct cause *add_misfit_cause(struct findings *findings,
                               const struct workload_state *workload_state);

#endif
