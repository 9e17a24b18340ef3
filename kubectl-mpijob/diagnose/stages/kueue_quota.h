#ifndef DIAGNOSE_STAGES_KUEUE_QUOTA_H
#define DIAGNOSE_STAGES_KUEUE_QUOTA_H

/* Puts into words why a Workload does not fit its ClusterQueue. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/kueue/shortages.h"

struct table quota_table(struct findings *findings, quota_row_list rows, bool only_short);
struct cause *add_misfit_cause(struct findings *findings, const struct refusal *refusal,
                               const struct workload_state *workload_state);

/* "Kueue v0.19.2" */
const char *kueue_heading(const struct findings *findings);
/* "worker" */
const char *pod_set_word(const struct findings *findings, const struct role *role);

#endif
