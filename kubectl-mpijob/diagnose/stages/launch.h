#ifndef DIAGNOSE_STAGES_LAUNCH_H
#define DIAGNOSE_STAGES_LAUNCH_H

/* The launch stage: what the logs say of pods that have started. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Adds the cause that the job's logs show. NULL if they show none. */
struct cause *describe_launch(struct findings *findings);
/* For a failure that no log explains: its first error, and how the pods ended. */
void describe_unexplained(struct findings *findings, struct cause *cause);
/* For a job whose pods run: whether it trains, or is still trying to. */
void describe_progress(struct findings *findings);
/* For a job that an earlier stage holds, while those of its pods that run already fail. */
void warn_of_early_launch(struct findings *findings);
void warn_of_unread_logs(struct findings *findings);
/* The whole diagnosis of logs that no pods go with. `findings` has no world. */
void describe_logs_alone(struct findings *findings);

#endif
