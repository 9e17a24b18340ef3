#include "kubectl-mpijob/diagnose/stages/scheduler_plugins.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "rules/kube_scheduler/cycle.h"
#include "rules/kube_scheduler/elastic_quota.h"

/* Returns whether the plugin is known to run. */
static bool require_plugin(struct findings *findings, const struct task *task, enum plugin_use use,
                           const char *plugin)
{
	if (use != PLUGIN_ON)
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "whether scheduler \"%s\" runs the %s plugin", task_scheduler(task),
		            plugin),
		        NULL);
	return use == PLUGIN_ON;
}

static void name_users(struct findings *findings, struct cause *cause,
                       const struct elastic_excess *excess)
{
	struct tally tally = {0};
	int d = excess->dimension;
	EACH_OBJECT(elastic_quota, quota, findings->world->snapshot, KIND_ELASTIC_QUOTA) {
		const char *namespace = quota->meta.namespace;
		if (excess->reason == OVER_OWN_MAX &&
		    !text_equal(namespace, findings->job_state->namespace))
			continue;
		task_list tasks = world_tenancy(findings->world, namespace)->tasks;
		EACH(task, tasks)
			if (task_holds_room(task))
				tally_add(findings, &tally, task->job_state,
				          dimension_units(d, demand_amount(task->shape->demand, d)));
	}
	name_holders(findings, cause, &tally);
}

static void propose_raising(struct findings *findings, struct cause *cause,
                            const struct elastic_budget *budget, task_list pending)
{
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR,
	                                   "raise ElasticQuota \"%s\"", budget->quota->meta.name);
	struct vector wanted = {0};
	EACH(task, pending)
		vector_add_demand(&wanted, task->shape->demand, 1);
	EACH_DIMENSION(d, (vector_keys(&wanted) | budget->all_used.scalars) & ~BIT(DIM_PODS)) {
		const char *resource = findings->world->dimensions.names[d];
		double lacking = budget->all_used.at[d] + wanted.at[d] - budget->all_least.at[d];
		double least = budget->least.at[d] + GREATER(lacking, 0);
		double most = GREATER(budget->used.at[d] + wanted.at[d], least);
		if (most > budget->most.at[d])
			add_edit(findings, remedy, EDIT_PATCH, &budget->quota->meta,
			         pointer_below(findings->arena, "/spec/max", resource),
			         quantity_value(findings, resource, dimension_units(d, most)));
		if (lacking > 0)
			add_edit(findings, remedy, EDIT_PATCH, &budget->quota->meta,
			         pointer_below(findings->arena, "/spec/min", resource),
			         quantity_value(findings, resource, dimension_units(d, least)));
	}
}

static const char *excess_text(struct findings *findings, const struct elastic_excess *excess,
                               const char *quota, const char *resource)
{
	int d = excess->dimension;
	const char *wanted = say_amount(findings, resource, dimension_units(d, excess->wanted));
	const char *left =
		say_number(findings, resource, dimension_units(d, excess->limit - excess->used));
	if (excess->wanted <= 0)
		return say(findings, "ElasticQuota \"%s\" admits no pod while %s is used beyond %s", quota,
		           resource, excess->reason == OVER_OWN_MAX ? "its max" : "the sum of all mins");
	if (excess->reason == OVER_OWN_MAX)
		return say(findings, "it needs %s and ElasticQuota \"%s\" leaves it %s", wanted, quota,
		           left);
	return say(findings, "it needs %s, and the mins of ElasticQuota \"%s\" and all others leave %s",
	           wanted, quota, left);
}

void examine_elastic_quota(struct findings *findings, task_list pending)
{
	const struct task *first = pending.items[0];
	struct elastic_budget budget = elastic_budget_for(findings->world, first);
	struct elastic_excess excess = elastic_excess(&budget, pending);
	if (!excess.reason)
		return;
	int d = excess.dimension;
	const char *resource = findings->world->dimensions.names[d];
	struct cause *cause =
		add_cause(findings, CAUSE_NAMESPACE_QUOTA, STAGE_ENQUEUE,
	              object_reference(findings->arena, &budget.quota->meta), resource, "%s",
	              excess_text(findings, &excess, budget.quota->meta.name, resource));
	cause->heading = say(findings, "scheduler \"%s\", CapacityScheduling", task_scheduler(first));
	require_plugin(findings, first, kube_profile_of(findings->world, first).capacity_scheduling,
	               "CapacityScheduling");
	if (excess.reason == OVER_OWN_MAX && !resources_find(budget.quota->max, resource))
		add_detail(findings, cause, "its max omits %s, which the plugin reads as 0", resource);
	if (excess.reason == OVER_ALL_MINS && excess.limit <= 0)
		add_detail(findings, cause, "no quota has a min of %s, and only what a min holds is lent",
		           resource);
	if (excess.reason == OVER_ALL_MINS && excess.wanted > 0 &&
	    budget.used.at[d] + excess.wanted <= budget.least.at[d]) {
		add_detail(findings, cause,
		           "it is within its own min, so the plugin may evict pods that have borrowed");
		findings->diagnosis->may_evict = true;
	}
	if (excess.wanted <= excess.limit)
		name_users(findings, cause, &excess);
	if (findings->in_depth)
		propose_raising(findings, cause, &budget, pending);
}

static void propose_group(struct findings *findings, struct cause *cause, const char *name)
{
	struct arena *arena = findings->arena;
	int64_t members = 0;
	EACH(task, findings->job_state->tasks)
		members += task->state == TASK_PENDING &&
		           text_equal(label_value(task->labels, COSCHEDULING_GROUP_LABEL), name);
	add_edit(findings,
	         add_remedy(findings, cause, BY_OWNER, "create the PodGroup, for its %" PRId64 " pod%s",
	                    members, plural((size_t)members)),
	         EDIT_CREATE, NULL, NULL,
	         json_value(arena,
	                    "{\"apiVersion\":\"scheduling.x-k8s.io/v1alpha1\",\"kind\":\"PodGroup\","
	                    "\"metadata\":{\"name\":%s,\"namespace\":%s},"
	                    "\"spec\":{\"minMember\":%" PRId64 "}}",
	                    json_quoted(arena, name),
	                    json_quoted(arena, findings->job_state->namespace), members));
}

void examine_group_label(struct findings *findings, const struct task *task)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	const char *name = missing_coscheduling_group(findings->world, task);
	if (!name)
		return;
	const char *namespace = findings->job_state->namespace;
	struct cause *cause =
		add_cause(findings, CAUSE_GANG_INCOMPLETE, STAGE_ALLOCATE,
	              reference_to(findings, KIND_COSCHEDULING_GROUP, name), NULL,
	              "its pods' label %s names PodGroup \"%s\", which does not exist",
	              COSCHEDULING_GROUP_LABEL, name);
	cause->heading = say(findings, "scheduler \"%s\", Coscheduling", task_scheduler(task));
	cause->is_permanent = require_plugin(
		findings, task, kube_profile_of(findings->world, task).coscheduling, "Coscheduling");
	const char *near = snapshot_near_name(snapshot, KIND_COSCHEDULING_GROUP, namespace, name);
	if (near)
		add_detail(findings, cause, "there is a PodGroup \"%s\"", near);
	if (snapshot_find(snapshot, KIND_POD_GROUP, namespace, name))
		add_detail(findings, cause,
		           "a Volcano PodGroup has that name, but the label names one of "
		           "scheduling.x-k8s.io");
	propose_group(findings, cause, name);
}
