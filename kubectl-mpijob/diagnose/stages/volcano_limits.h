#ifndef DIAGNOSE_STAGES_VOLCANO_LIMITS_H
#define DIAGNOSE_STAGES_VOLCANO_LIMITS_H

/* Puts into words what stops a group in Volcano, for both the enqueue and the allocate stage. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/volcano/limit_refusals.h"

/* Lists as unread whatever Volcano's sums need and lack. */
void require_volcano_inputs(struct findings *findings);
struct table limit_table(struct findings *findings, const struct limit_test *test, enum stage stage,
                         bool only_short);
struct cause *add_limit_cause(struct findings *findings, const struct limit_refusal *refused);
struct cause *add_closed_cause(struct findings *findings, const struct refusal *refusal,
                               const struct queue *queue);
/* Tells, on the causes from `first` on, which scheduler decided and over which nodes. */
void note_scope(struct findings *findings, size_t first);

#endif
