#ifndef DIAGNOSE_GIVEN_LOGS_H
#define DIAGNOSE_GIVEN_LOGS_H

/* diagnose --log: logs alone, or with the job of a name, -f or --from. */

#include "kubectl-mpijob/diagnose/arguments.h"
#include "kubectl-mpijob/diagnose/findings/diagnosis.h"

/* Fills the question too. NULL on failure. */
struct diagnosis *answer_given_logs(struct arena *arena, const struct question_arguments *asked,
                                    struct question *question, struct failure *failure);

#endif
