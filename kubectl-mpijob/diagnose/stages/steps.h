#ifndef DIAGNOSE_STAGES_STEPS_H
#define DIAGNOSE_STAGES_STEPS_H

/* What only a job of steps meets: a runtime, steps that wait, and a group that the runtime asks
 * for. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/model/refusal.h"

/* Each of these two returns whether the gate is open. */
bool lack_runtime(struct findings *findings, const struct refusal *refusal);
bool examine_steps(struct findings *findings);
void warn_of_unused_group(struct findings *findings);
/* For a gang that counts the pods of a step that waits. */
void propose_starting_together(struct findings *findings, struct cause *cause);

#endif
