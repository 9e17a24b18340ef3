#ifndef DIAGNOSE_FIND_FIXES_H
#define DIAGNOSE_FIND_FIXES_H

/* Turns remedies into fixes, by trying each in the model and following it until the job starts. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

void find_fixes(const struct question *question, struct diagnosis *diagnosis);
/* What helps with any cause of its kind. */
struct fix general_fix(struct arena *arena, const struct cause *cause);
/* Those that exist, and those that the models would create for the jobs that wait. */
size_t pods_in_a_world(const struct snapshot *snapshot);

#endif
