#ifndef DIAGNOSE_STAGES_VOLCANO_EVICTION_H
#define DIAGNOSE_STAGES_VOLCANO_EVICTION_H

/* What Volcano's evicting actions have to do with a job that they do not start. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/volcano/limit_refusals.h"

/* Adds to the first cause from `first` on that more room would clear. */
void explain_no_eviction(struct findings *findings, size_t first, struct gang *gang);
/* For a limit's refusal at enqueue, which keeps the job out of those actions' sight. */
void explain_unseen_job(struct findings *findings, struct cause *cause, struct gang *gang,
                        const struct limit_refusal *refused);
/* A cause, if an action that runs before allocate keeps the group's pods from it. */
void examine_early_promise(struct findings *findings, const struct gang *gang);

#endif
