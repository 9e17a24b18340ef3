#ifndef DIAGNOSE_STAGES_HOLDERS_H
#define DIAGNOSE_STAGES_HOLDERS_H

/* Puts into words who has what a job is short of. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Lists the largest holders in the cause, those that will stay first, and never the job itself. */
void name_holders(struct findings *findings, struct cause *cause, const struct refusal *refusal);
struct holder holder_of(struct findings *findings, const struct job_state *job_state, double units);

#endif
