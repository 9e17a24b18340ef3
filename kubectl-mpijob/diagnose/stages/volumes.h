#ifndef DIAGNOSE_STAGES_VOLUMES_H
#define DIAGNOSE_STAGES_VOLUMES_H

/* Puts into words why a pod's PersistentVolumeClaims hold it back. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/nodes/refusals.h"

void add_unbound_cause(struct findings *findings, const struct refusal *refusal,
                       const struct task *task);
struct cause *add_volume_misfit_cause(struct findings *findings,
                                      const struct node_refusal *refused);
/* Returns false if a volume cannot be attached wherever the job's pods are, or will be. */
bool examine_attachment(struct findings *findings);

#endif
