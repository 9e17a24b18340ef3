#ifndef DIAGNOSE_REMEDIES_RESUBMISSION_H
#define DIAGNOSE_REMEDIES_RESUBMISSION_H

/* Deleting a job and creating it again, in a way that cannot lose it. */

#include "kubectl-mpijob/diagnose/findings/question.h"

/* One shell command. `patch_flags` are those of `kubectl patch`, or empty for no change. */
const char *resubmission_command(const struct question *question, const struct object *job,
                                 const char *patch_flags);
/* What the user must know before pasting it. */
#define RESUBMISSION_NOTE \
	"A job that is submitted again is first copied to ./job-copy.*, and is deleted only " \
	"once the server has accepted its new form."

#endif
