#ifndef DIAGNOSE_STAGES_COHORT_FLAVORS_H
#define DIAGNOSE_STAGES_COHORT_FLAVORS_H

/* Quota that looks free in a cohort, and that a queue cannot borrow for want of the flavor. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/kueue/admission.h"

void note_unlisted_flavors(struct findings *findings, struct cause *cause,
                           const struct workload_state *workload_state);

#endif
