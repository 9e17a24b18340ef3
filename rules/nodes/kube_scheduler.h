#ifndef RULES_NODES_KUBE_SCHEDULER_H
#define RULES_NODES_KUBE_SCHEDULER_H

/* kube-scheduler, which places pod by pod, and its coscheduling plugin, which waits for a gang. */

#include "core/component.h"
#include "rules/nodes/packing.h"

extern const struct node_policy kube_scheduler_policy;

struct scheduler_match {
	enum {
		SCHEDULER_DEFAULT,
		SCHEDULER_VOLCANO,
		SCHEDULER_SECOND,  /* another kube-scheduler, such as that of scheduler-plugins */
		SCHEDULER_FOREIGN, /* something answers to the name, and is not modelled */
		SCHEDULER_NOBODY,
	} kind;
	const struct deployment *deployment; /* of a second scheduler */
};

/* Who serves the pod's schedulerName. */
struct scheduler_match scheduler_of(struct world *world, const struct task *task);
/* Whether the pod waits at a scheduling gate that no modelled system lifts. */
bool task_is_gated(const struct task *task);

/* The pod's group, if coscheduling holds it back for the rest; otherwise NULL. */
const struct gang *coscheduled_gang(struct world *world, const struct task *task);

/* Why coscheduling refuses a group before it looks at any node. */
struct group_refusal {
	enum { GROUP_PASSES, GROUP_LACKS_PODS, GROUP_LACKS_RESOURCES, GROUP_OVER_ELASTIC_QUOTA } reason;
	const struct elastic_quota *quota;
	int dimension;
	double wanted, used, limit;
};
struct group_refusal coscheduling_refusal(struct world *world, const struct gang *gang);

void kube_scheduler_cycle(struct world *world);

#endif
