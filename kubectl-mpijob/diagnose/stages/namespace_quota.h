#ifndef DIAGNOSE_STAGES_NAMESPACE_QUOTA_H
#define DIAGNOSE_STAGES_NAMESPACE_QUOTA_H

/* Puts into words why a ResourceQuota refuses a job's pods. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/operator/reconcile.h"

/* For HOLD_QUOTA_UNSTATED and HOLD_QUOTA. */
struct cause *add_unstated_cause(struct findings *findings, const struct hold *hold);
struct cause *add_object_quota_cause(struct findings *findings, const struct hold *hold);
struct cause *add_quota_cause(struct findings *findings, const struct hold *hold);

#endif
