#ifndef DIAGNOSE_STAGES_PROVISIONING_H
#define DIAGNOSE_STAGES_PROVISIONING_H

/* Puts into words how a Workload's ProvisioningRequest fares, and what is amiss in its templates.
 */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/kueue/admission.h"

/* Adds to the cause's details and remedies. */
void describe_provisioning(struct findings *findings, struct cause *cause,
                           const struct workload_state *workload_state);

#endif
