#ifndef RULES_SIMULATION_JOB_REVIEW_H
#define RULES_SIMULATION_JOB_REVIEW_H

/* Runs every system's lint rules on an object of a cluster. */

#include "rules/operator/flaws.h"

/* The world's hook of that name. */
void review_job(struct world *world, const struct job *job, struct arena *scratch,
                struct job_flaws *flaws);
/* The value of SAVED_FLAWS_ANNOTATION for the job, which may be empty. */
const char *saved_launch_rules(struct arena *arena, const struct snapshot *known,
                               const struct job *job);
/* The first error that the API server or a webhook would raise against the object as written. */
struct flaw admission_flaw(struct arena *arena, const struct snapshot *known,
                           const struct releases *releases, const struct node *root);

#endif
