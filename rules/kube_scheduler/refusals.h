#ifndef RULES_KUBE_SCHEDULER_REFUSALS_H
#define RULES_KUBE_SCHEDULER_REFUSALS_H

/* What the plugins of scheduler-plugins refuse, for pods of one scheduler and one group. */

#include "rules/kube_scheduler/elastic_quota.h"
#include "rules/model/refusal.h"

struct elastic_refusal {
	struct refusal refusal;
	struct elastic_budget budget;
	struct elastic_excess excess; /* no reason if the pods are within their quota */
	bool is_certain;              /* the scheduler is known to run the plugin */
	bool may_evict; /* the pods are within their own min, so it may evict those that borrowed */
};
struct elastic_refusal elastic_refusal(struct world *world, const struct job_state *job_state,
                                       task_list pending);

/* Each is false if Coscheduling lets the pods through. The first is over the group itself. */
bool find_coscheduling_refusal(struct world *world, const struct job_state *job_state,
                               const struct gang *gang, struct refusal *refusal);
/* Permanent if the scheduler is known to run the plugin. */
bool find_missing_group(struct world *world, const struct job_state *job_state,
                        const struct task *task, struct refusal *refusal);

#endif
