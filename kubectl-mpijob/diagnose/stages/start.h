#ifndef DIAGNOSE_STAGES_START_H
#define DIAGNOSE_STAGES_START_H

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* The cause of a job that ran and failed, with the command for its logs. */
void describe_failure(struct findings *findings);

#endif
