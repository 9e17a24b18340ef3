#ifndef DIAGNOSE_STAGES_NAME_TAKEN_H
#define DIAGNOSE_STAGES_NAME_TAKEN_H

/* An object that is not the job's has a name that the job's controller needs. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

void add_name_taken_cause(struct findings *findings, const struct refusal *refusal,
                          const struct object *namesake);
/* Where only the operator's event tells of it, as for a Secret, or for a namesake since gone. */
void report_name_taken(struct findings *findings, const struct refusal *refusal);

#endif
