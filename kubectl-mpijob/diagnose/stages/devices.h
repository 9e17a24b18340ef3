#ifndef DIAGNOSE_STAGES_DEVICES_H
#define DIAGNOSE_STAGES_DEVICES_H

/* Puts into words why a pod's ResourceClaims get no devices. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/nodes/refusals.h"

void add_device_obstacle_cause(struct findings *findings, const struct refusal *refusal,
                               const struct node_query *query);
struct cause *add_device_shortage_cause(struct findings *findings,
                                        const struct node_refusal *refused);
/* Notes what was not read or is not modelled. Returns false if the scheduler allocates no claims.
 */
bool examine_device_claims(struct findings *findings);

#endif
