#ifndef RULES_VOLCANO_VICTIMS_H
#define RULES_VOLCANO_VICTIMS_H

/* The preempt and reclaim actions, as far as whom they may evict and whether that would be enough.
 */

#include "rules/nodes/filters.h"
#include "rules/volcano/session.h"

struct possible_eviction {
	job_state_list victims; /* all that may be evicted; the scheduler takes only some */
	size_t pods;
	bool makes_room;
};

/* Whether the scheduler runs an action that evicts, and the gate is one that room would open. */
bool may_evict_past(const struct volcano_scheduler *scheduler, enum cause_id gate);
/* Leaves the world as it was. */
struct possible_eviction find_eviction(struct session *session, const struct gang *gang,
                                       const struct node_policy *policy, task_list needed);

#endif
