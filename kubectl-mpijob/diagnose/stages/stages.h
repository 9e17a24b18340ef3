#ifndef DIAGNOSE_STAGES_STAGES_H
#define DIAGNOSE_STAGES_STAGES_H

/* The stages that a job passes, each of which puts the refusals at its gate into words. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Each returns whether its gate is open. One that is not has added a cause or a gap. */
bool examine_job(struct findings *findings);
bool examine_admission(struct findings *findings);
bool examine_operator(struct findings *findings);
bool examine_enqueue(struct findings *findings);
bool examine_allocate(struct findings *findings);
bool examine_start(struct findings *findings);
/* The stages in order, up to the first that is closed. */
bool examine(struct findings *findings);

#endif
