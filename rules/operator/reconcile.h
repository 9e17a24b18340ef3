#ifndef RULES_OPERATOR_RECONCILE_H
#define RULES_OPERATOR_RECONCILE_H

/* The controllers at work: each creates the group and the pods that its job still lacks. */

#include "rules/operator/flaws.h"

enum { MOST_PREDICTED_PODS = 20000 };

/* Why a controller stopped short, in the order that it meets the reasons. */
struct hold {
	enum hold_reason {
		HOLD_NONE,
		HOLD_STRANGE_OPERATOR,
		HOLD_TOO_LARGE, /* to be modelled */
		HOLD_WEBHOOK_DOWN,
		HOLD_RUNTIME_MISSING, /* or not read */
		HOLD_RUNS_ELSEWHERE,
		HOLD_FOREIGN_MANAGER,
		HOLD_INVALID,
		HOLD_SUSPENDED,
		HOLD_PRIORITY_CLASS_MISSING,
		HOLD_NOT_ADMITTED,
		HOLD_CONTROLLER_DOWN,
		HOLD_NOT_WATCHING,
		HOLD_GROUP_API_MISSING,
		HOLD_CLAIM_MISSING,
		HOLD_OBJECT_QUOTA, /* no room for its Service, ConfigMap, Secret or launcher Job */
		HOLD_NAME_TAKEN,
		HOLD_QUEUE_MISSING,
		HOLD_QUEUE_CLOSED,
		HOLD_GROUP_PENDING,
		HOLD_POD_INVALID,
		HOLD_QUOTA_UNSTATED,
		HOLD_QUOTA,
		HOLD_DEPENDENCY, /* a role waits for another's pods to be ready */
		HOLD_REASON_COUNT
	} reason;
	const struct role *role;
	const char *name; /* of the class, the queue or the quota's resource */
	const struct quota_account *quota;
	const struct object *namesake;
	struct webhook_refusal webhook;
};

void operators_reconcile(struct world *world);
const char *predicted_scheduler_name(struct world *world, const struct job_state *job_state,
                                     const struct role *role);
/* The role's pods as they would reach the scheduler. */
struct pod_shape *predicted_shape(struct world *world, const struct job_state *job_state,
                                  const struct role *role);

#endif
