#ifndef DIAGNOSE_TRIAL_H
#define DIAGNOSE_TRIAL_H

#include "kubectl-mpijob/diagnose/diagnosis.h"
#include "kubectl-mpijob/diagnose/question.h"

/* What stops the job once the edits are made, in their order. NULL if a webhook would refuse one.
 */
struct diagnosis *try_edits(const struct question *question, const struct object *subject,
                            edit_list edits);

#endif
