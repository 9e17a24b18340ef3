#ifndef RULES_VOLCANO_REPORTS_H
#define RULES_VOLCANO_REPORTS_H

/* The events in which Volcano says why it does not enqueue a group. */

#include "rules/model/reports.h"

/* The newest of them, or NULL. */
const struct event *enqueue_event(struct world *world, const struct job_state *job_state);
/* False unless the group is Pending and has such an event. */
bool reported_enqueue_refusal(struct world *world, const struct job_state *job_state,
                              const struct gang *gang, struct refusal *refusal);

#endif
