#ifndef DIAGNOSE_HALTS_H
#define DIAGNOSE_HALTS_H

/* Puts into words what stops a scheduler for every job. Volcano's is the examined one. */

#include "kubectl-mpijob/diagnose/inquiry.h"
#include "rules/volcano/session.h"

/* Whether a scheduler that was not found is known not to exist; if not, lists the gap. */
bool require_components(struct inquiry *inquiry);
/* A component with no ready replica, or for NULL one that is not installed. */
struct cause *add_down_cause(struct inquiry *inquiry, const struct deployment *deployment,
                             const char *name);
/* Why its process does not run; NULL if it does. */
struct cause *add_outage_cause(struct inquiry *inquiry, enum stage stage);
/* NULL unless its --node-selector leaves it no node at all. */
struct cause *add_blindness_cause(struct inquiry *inquiry);
struct cause *add_action_cause(struct inquiry *inquiry, enum stage stage, const char *action,
                               const char *effect);
/* A failed tree check or a crash. */
struct cause *add_halt_cause(struct inquiry *inquiry, enum stage stage, const struct halt *halt);
const char *halt_text(struct arena *arena, const struct dimensions *dimensions,
                      const struct halt *halt);

#endif
