#ifndef RULES_NODES_CLAIM_REFUSALS_H
#define RULES_NODES_CLAIM_REFUSALS_H

/* Whether it is for their devices or their volumes that pods do not fit. */

#include "rules/nodes/device_obstacles.h"
#include "rules/nodes/misfit.h"
#include "rules/nodes/volumes.h"

/* One node's devices of those that a request asks for. */
struct device_count {
	const struct node_state *node_state;
	size_t suiting, free;
	LIST(const struct device_claim *) claims; /* that hold the others */
	LIST(const struct task *) takers;         /* a pod for each device that one has or would get */
};
typedef LIST(struct device_count) device_count_list;

/* Of the nodes that match the pod. */
device_count_list count_devices(struct arena *arena, const struct node_query *query,
                                const struct device_option *option);

struct claim_blame {
	enum {
		BLAME_NO_CLAIM,
		BLAME_DEVICES,
		BLAME_VOLUME_PLACE,  /* too few of the nodes reach it */
		BLAME_VOLUME_IN_USE, /* it is for one pod at a time */
		BLAME_VOLUME_SUPPLY, /* there are too few static volumes */
	} reason;
	const struct task *task;
	const struct binding *binding;
	/* Of devices: */
	struct pod_claim claim;
	const struct device_option *option; /* of the request that is met for the fewest pods */
	size_t pods, fitting;               /* that make the claim */
	size_t wanted, available, most;     /* devices: in all, and on the best node */
};

/* It may settle whether the misfit is proven. */
struct claim_blame blame_claims(const struct node_query *query, struct misfit *misfit,
                                task_list pending, task_list whole);
/* Gives the refusal the cause, the object and the holders that follow from the blame. */
void refuse_for_claims(const struct node_query *query, const struct misfit *misfit,
                       const struct claim_blame *blame, struct refusal *refusal);

#endif
