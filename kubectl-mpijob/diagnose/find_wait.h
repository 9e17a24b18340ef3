#ifndef DIAGNOSE_FIND_WAIT_H
#define DIAGNOSE_FIND_WAIT_H

/* For a job that waits: the least work that must end first, and how long that can take. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

void find_wait(const struct question *question, struct diagnosis *diagnosis);

#endif
