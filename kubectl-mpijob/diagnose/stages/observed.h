#ifndef DIAGNOSE_STAGES_OBSERVED_H
#define DIAGNOSE_STAGES_OBSERVED_H

/* The cluster outranks the model: `running` and `starts` are said only where it agrees. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* What the cluster itself shows, before any model has acted. Unknown if it shows nothing final. */
enum verdict observed_verdict(const struct world *world, const struct object *subject);
/* The same, of a snapshot that may hold little more than the subject's namespace. */
enum verdict observed_verdict_in(const struct snapshot *snapshot, const struct object *subject);
/* For work that passes every stage. Lists a gap if its next step is overdue. */
void require_progress(struct findings *findings);

#endif
