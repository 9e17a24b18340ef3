#ifndef DIAGNOSE_KUEUE_QUOTA_H
#define DIAGNOSE_KUEUE_QUOTA_H

/* Puts into words why a Workload does not fit its ClusterQueue. */

#include "kubectl-mpijob/diagnose/inquiry.h"
#include "rules/kueue/admission.h"

/* "ClusterQueue/research", or NULL if its LocalQueue is not known. */
const char *cluster_queue_reference(const struct inquiry *inquiry,
                                    const struct applicant *applicant);
/* With `is_held`, the claims are charged already and count as free to the job itself. */
struct table quota_table(struct inquiry *inquiry, claim_list claims, bool is_held);
struct cause *add_misfit_cause(struct inquiry *inquiry, const struct applicant *applicant);

#endif
