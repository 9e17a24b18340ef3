#ifndef RULES_VOLCANO_PROTECTIONS_H
#define RULES_VOLCANO_PROTECTIONS_H

/* Why Volcano's actions evict nothing for a group that waits. */

#include "rules/model/protection.h"
#include "rules/volcano/evictions.h"

/* An action that has pods in its reach, and does not serve the group. */
struct barred_action {
	const struct evicting_action *action;
	struct grounds grounds;
};

struct futility {
	struct futile_eviction futile;
	LIST(struct barred_action) bars;
	double lacking;           /* of the resource, on the nodes that the group could use */
	int64_t lowest_priority;  /* of the holders in its own queue */
	bool is_at_minimum;       /* Volcano evicts for no pod beyond that */
	const struct task *stuck; /* the pod that gets no node, though what may be evicted would do */
};

/* Whether the scheduler runs an action that evicts, and the gate is one that room would open. */
bool may_evict_past(const struct volcano_scheduler *scheduler, enum cause_id gate);
/* Whether any such action has a pod that it might evict for the group. */
bool has_pods_to_evict(struct session *session, struct gang *gang);
/* "Volcano's reclaim with the tdm plugin", if that might evict for the group; else NULL. */
const char *unmodelled_eviction(struct session *session, struct gang *gang);
/* Of the pods that hold the resource, or for NULL any, on the nodes that the group could use. */
struct futility find_futility(struct session *session, struct gang *gang, const char *resource);

#endif
