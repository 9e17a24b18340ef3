#ifndef DIAGNOSE_TRY_FIX_H
#define DIAGNOSE_TRY_FIX_H

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* What stops the job once the edits are made, in their order. NULL if a webhook would refuse one.
 */
struct diagnosis *try_fix(const struct question *question, const struct object *subject,
                          edit_list edits);

#endif
