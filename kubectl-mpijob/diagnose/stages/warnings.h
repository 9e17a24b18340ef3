#ifndef DIAGNOSE_STAGES_WARNINGS_H
#define DIAGNOSE_STAGES_WARNINGS_H

/* What the user should know even if it does not stop the job. Call these once the stages have run.
 */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* A warning, and also the first cause if the job is held in a queue that it did not name. */
void check_gang_scheduling(struct findings *findings);
void add_other_warnings(struct findings *findings);
/* For a job: the launch rules of lint, checked against its pods. */
void warn_of_launch(struct findings *findings);

#endif
