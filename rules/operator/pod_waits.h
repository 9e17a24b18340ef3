#ifndef RULES_OPERATOR_POD_WAITS_H
#define RULES_OPERATOR_POD_WAITS_H

/* Pods that the operator makes wait for others of the job, and that get no further. */

#include "rules/model/refusal.h"

struct pod_wait {
	struct refusal refusal;
	enum {
		NO_POD_WAITS,
		WAITS_FOR_UNREADY_POD, /* the launcher does; the task is the one that is not Ready */
		WAITS_IN_DELIVERY,     /* the launcher does, though every worker is Ready */
		WAITS_FOR_MASTER,
	} reason;
	const struct task *task;
	const char *sidecar;              /* a proxy in the pod that waits, or NULL */
	const struct event *failed_probe; /* or NULL */
};

struct pod_wait find_pod_wait(struct world *world, const struct job_state *job_state);

#endif
