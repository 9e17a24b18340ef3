#ifndef DIAGNOSE_FIND_FIXES_H
#define DIAGNOSE_FIND_FIXES_H

/* Turns remedies into fixes, by trying each in the model and following it until the job starts. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

void find_fixes(const struct question *question, struct diagnosis *diagnosis);

#endif
