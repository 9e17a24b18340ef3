#ifndef DIAGNOSE_STAGES_EVIDENCE_H
#define DIAGNOSE_STAGES_EVIDENCE_H

/* What the cluster itself says of a job, which is shown beside the arithmetic. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

void gather_evidence(struct findings *findings);

#endif
