#ifndef DIAGNOSE_STAGES_SCHEDULER_STOPPED_H
#define DIAGNOSE_STAGES_SCHEDULER_STOPPED_H

/* Puts into words what stops a scheduler for every job. Volcano's is the examined one. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/volcano/session.h"

/* Whether a scheduler that was not found is known not to exist; if not, lists the gap. */
bool require_components(struct findings *findings);
/* A component with no ready replica, or for NULL one that is not installed. */
struct cause *add_down_cause(struct findings *findings, const struct deployment *deployment,
                             const char *name);
/* Why its process does not run; NULL if it does. */
struct cause *add_outage_cause(struct findings *findings, enum stage stage);
/* NULL unless its --node-selector leaves it no node at all. */
struct cause *add_blindness_cause(struct findings *findings);
struct cause *add_action_cause(struct findings *findings, enum stage stage, const char *action,
                               const char *effect);
/* A failed tree check or a crash. */
struct cause *add_scheduler_stopped_cause(struct findings *findings, enum stage stage,
                                          const struct stop *stop);
const char *stop_text(struct arena *arena, const struct dimensions *dimensions,
                      const struct stop *stop);

#endif
