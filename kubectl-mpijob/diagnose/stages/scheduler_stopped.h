#ifndef DIAGNOSE_STAGES_SCHEDULER_STOPPED_H
#define DIAGNOSE_STAGES_SCHEDULER_STOPPED_H

/* Puts into words what stops a scheduler for every job. Volcano's is the examined one. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/volcano/outages.h"

/* Lists what must be read to know that a scheduler which was not found does not exist. */
void require_components(struct findings *findings);
/* For scheduler_down. */
struct cause *add_down_cause(struct findings *findings, const struct refusal *refusal,
                             const struct deployment *deployment, const char *name);
/* NULL for no outage. */
struct cause *add_outage_cause(struct findings *findings, const struct outage *outage);
/* For OUTAGE_NO_ACTION, where the action is wanted for one kind of pod. */
struct cause *add_action_cause(struct findings *findings, const struct outage *outage,
                               const char *effect);
const char *stop_text(struct arena *arena, const struct dimensions *dimensions,
                      const struct stop *stop);

#endif
