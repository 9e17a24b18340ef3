#ifndef RULES_KUBE_SCHEDULER_ELASTIC_QUOTA_H
#define RULES_KUBE_SCHEDULER_ELASTIC_QUOTA_H

/*
 * The PreFilter of the CapacityScheduling plugin, which tests each pod, in a group or not. Its
 * preemption is not modelled.
 */

#include "rules/model/world.h"

/* What a namespace may still use. */
struct elastic_budget {
	const struct elastic_quota *quota; /* NULL if it has none, and so no limit */
	struct vector used, most, least;
	struct vector all_used, all_least; /* of the namespaces that have a quota */
	bool knows_all;
};

struct elastic_excess {
	enum { WITHIN_ELASTIC_QUOTA, OVER_OWN_MAX, OVER_ALL_MINS } reason;
	int dimension;
	double wanted, used, limit;
};

/* No limit, unless the scheduler of that pod runs the plugin. */
struct elastic_budget elastic_budget_for(struct world *world, const struct task *task);
struct elastic_excess elastic_excess(const struct elastic_budget *budget, task_list tasks);
void elastic_spend(struct elastic_budget *budget, const struct task *task);

#endif
