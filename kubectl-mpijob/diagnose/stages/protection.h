#ifndef DIAGNOSE_STAGES_PROTECTION_H
#define DIAGNOSE_STAGES_PROTECTION_H

/* Puts into words what keeps a job from evicting others, and others from evicting it. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/model/protection.h"

/* Adds to the cause's details. */
void explain_futile_eviction(struct findings *findings, struct cause *cause,
                             const struct futile_eviction *futile);
/* For a running job: whether it is borrowing, and who could take its place. */
void describe_exposure(struct findings *findings);

#endif
