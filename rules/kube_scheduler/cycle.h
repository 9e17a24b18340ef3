#ifndef RULES_KUBE_SCHEDULER_CYCLE_H
#define RULES_KUBE_SCHEDULER_CYCLE_H

/* kube-scheduler, which places pod by pod, and its coscheduling plugin, which waits for a gang. */

#include "rules/kube_scheduler/profiles.h"
#include "rules/kube_scheduler/state.h"
#include "rules/nodes/packing.h"

/* The pod's group, if coscheduling holds it back for the rest; otherwise NULL. */
const struct gang *coscheduled_gang(struct world *world, const struct task *task);
/* The group that its label names, if there is none and coscheduling refuses it for that. */
const char *missing_coscheduling_group(struct world *world, const struct task *task);
/* Takes from the list the pods that have the scheduler and the group of the first. */
task_list take_pods_scheduled_alike(struct world *world, task_list *pending);

/* Why coscheduling refuses a group before it looks at any node. */
struct group_test {
	enum { GROUP_PASSES, GROUP_LACKS_PODS, GROUP_LACKS_RESOURCES } reason;
	int dimension;
	double wanted, used, limit;
};
struct group_test test_coscheduled_group(struct world *world, const struct gang *gang);

/* The plugin of scheduler-plugins that has a say over the pod, or NULL. */
const char *plugin_over(struct world *world, const struct task *task);
/* Whether preemption would make room for pods under such a plugin, which is not modelled. */
bool plugin_may_preempt(struct world *world, task_list pending);

void kube_scheduler_cycle(struct world *world);

#endif
