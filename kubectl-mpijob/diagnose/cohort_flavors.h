#ifndef DIAGNOSE_COHORT_FLAVORS_H
#define DIAGNOSE_COHORT_FLAVORS_H

/* Quota that looks free in a cohort, and that a queue cannot borrow for want of the flavor. */

#include "kubectl-mpijob/diagnose/inquiry.h"
#include "rules/kueue/admission.h"

void note_unlisted_flavors(struct inquiry *inquiry, struct cause *cause,
                           const struct applicant *applicant);

#endif
