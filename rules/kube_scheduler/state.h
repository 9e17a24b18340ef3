#ifndef RULES_KUBE_SCHEDULER_STATE_H
#define RULES_KUBE_SCHEDULER_STATE_H

/* What the kube-schedulers of one world remember from cycle to cycle. */

#include "rules/nodes/filters.h"

#define KUBE_SCHEDULER_NAME "kube-scheduler"
#define PREEMPTION_RULE "DefaultPreemption"

typedef LIST(const struct disruption_budget *) budget_list;

struct kube_state {
	size_t allowance;   /* the node tests that may still be spent on comparing plays */
	struct map chancy;  /* the jobs whose start depends on which nodes their pods get */
	struct map budgets; /* by namespace */
	struct map reaches; /* by list of nodes */
	int64_t lowest;     /* priority among the first `seen` pods ever placed */
	size_t seen;
};

extern const struct node_policy kube_scheduler_policy;

struct kube_state *kube_state_of(struct world *world);
budget_list budgets_in(struct world *world, const char *namespace);
/*
 * False if no node would have the pod's resources even with every pod below that priority gone.
 * Many jobs share one answer, which spares each a walk over the cluster. Not for use during a play.
 */
bool eviction_may_help(struct world *world, const struct task *task, int64_t priority);

#endif
