#ifndef CHANGES_RESTARTS_H
#define CHANGES_RESTARTS_H

/* What running work would be told if it were submitted again. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* In the order of `running`, with NULL for work that cannot be submitted again. */
diagnosis_list answer_restarts(const struct question *question, job_state_list running);

#endif
