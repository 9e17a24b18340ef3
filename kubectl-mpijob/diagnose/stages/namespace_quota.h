#ifndef DIAGNOSE_STAGES_NAMESPACE_QUOTA_H
#define DIAGNOSE_STAGES_NAMESPACE_QUOTA_H

/* Puts into words why a ResourceQuota refuses a job's pods. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/operator/reconcile.h"

/* For HOLD_QUOTA_UNSTATED, HOLD_OBJECT_QUOTA and HOLD_QUOTA. */
void add_unstated_cause(struct findings *findings, const struct refusal *refusal,
                        const struct hold *hold);
void add_object_quota_cause(struct findings *findings, const struct refusal *refusal,
                            const struct hold *hold);
void add_quota_cause(struct findings *findings, const struct refusal *refusal,
                     const struct hold *hold);

#endif
