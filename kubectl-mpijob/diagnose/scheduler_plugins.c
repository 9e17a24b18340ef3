#include "kubectl-mpijob/diagnose/scheduler_plugins.h"

#include <inttypes.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/holders.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/nodes/elastic_quota.h"
#include "rules/nodes/kube_scheduler.h"

/* Returns whether the plugin is known to run. */
static bool require_plugin(struct inquiry *inquiry, const struct task *task, enum plugin_use use,
                           const char *plugin)
{
	if (use != PLUGIN_ON)
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        say(inquiry, "whether scheduler \"%s\" runs the %s plugin", task_scheduler(task),
		            plugin),
		        NULL);
	return use == PLUGIN_ON;
}

static void name_users(struct inquiry *inquiry, struct cause *cause,
                       const struct elastic_excess *excess)
{
	struct tally tally = {0};
	int d = excess->dimension;
	EACH_OBJECT(elastic_quota, quota, inquiry->world->snapshot, KIND_ELASTIC_QUOTA) {
		const char *namespace = quota->meta.namespace;
		if (excess->reason == OVER_OWN_MAX && !text_equal(namespace, inquiry->work->namespace))
			continue;
		task_list tasks = world_tenancy(inquiry->world, namespace)->tasks;
		EACH(task, tasks)
			if (task_holds_room(task))
				tally_add(inquiry, &tally, task->work,
				          dimension_units(d, demand_amount(task->shape->demand, d)));
	}
	name_holders(inquiry, cause, &tally);
}

static void propose_raising(struct inquiry *inquiry, struct cause *cause,
                            const struct elastic_budget *budget, task_list pending)
{
	struct remedy *remedy = add_remedy(inquiry, cause, BY_ADMINISTRATOR,
	                                   "raise ElasticQuota \"%s\"", budget->quota->meta.name);
	struct vector wanted = {0};
	EACH(task, pending)
		vector_add_demand(&wanted, task->shape->demand, 1);
	EACH_DIMENSION(d, (vector_keys(&wanted) | budget->all_used.scalars) & ~BIT(DIM_PODS)) {
		const char *resource = inquiry->world->dimensions.names[d];
		double lacking = budget->all_used.at[d] + wanted.at[d] - budget->all_least.at[d];
		double least = budget->least.at[d] + GREATER(lacking, 0);
		double most = GREATER(budget->used.at[d] + wanted.at[d], least);
		if (most > budget->most.at[d])
			add_edit(inquiry, remedy, EDIT_PATCH, &budget->quota->meta,
			         pointer_below(inquiry->arena, "/spec/max", resource),
			         quantity_value(inquiry, resource, dimension_units(d, most)));
		if (lacking > 0)
			add_edit(inquiry, remedy, EDIT_PATCH, &budget->quota->meta,
			         pointer_below(inquiry->arena, "/spec/min", resource),
			         quantity_value(inquiry, resource, dimension_units(d, least)));
	}
}

static const char *excess_text(struct inquiry *inquiry, const struct elastic_excess *excess,
                               const char *quota, const char *resource)
{
	int d = excess->dimension;
	const char *wanted = say_amount(inquiry, resource, dimension_units(d, excess->wanted));
	const char *left =
		say_number(inquiry, resource, dimension_units(d, excess->limit - excess->used));
	if (excess->wanted <= 0)
		return say(inquiry, "ElasticQuota \"%s\" admits no pod while %s is used beyond %s", quota,
		           resource, excess->reason == OVER_OWN_MAX ? "its max" : "the sum of all mins");
	if (excess->reason == OVER_OWN_MAX)
		return say(inquiry, "it needs %s and ElasticQuota \"%s\" leaves it %s", wanted, quota,
		           left);
	return say(inquiry, "it needs %s, and the mins of ElasticQuota \"%s\" and all others leave %s",
	           wanted, quota, left);
}

void examine_elastic_quota(struct inquiry *inquiry, task_list pending)
{
	const struct task *first = pending.items[0];
	struct elastic_budget budget = elastic_budget_for(inquiry->world, first);
	struct elastic_excess excess = elastic_excess(&budget, pending);
	if (!excess.reason)
		return;
	int d = excess.dimension;
	const char *resource = inquiry->world->dimensions.names[d];
	struct cause *cause =
		add_cause(inquiry, CAUSE_NAMESPACE_QUOTA, STAGE_ENQUEUE,
	              object_reference(inquiry->arena, &budget.quota->meta), resource, "%s",
	              excess_text(inquiry, &excess, budget.quota->meta.name, resource));
	cause->heading = say(inquiry, "scheduler \"%s\", CapacityScheduling", task_scheduler(first));
	require_plugin(inquiry, first, scheduler_of(inquiry->world, first).capacity_scheduling,
	               "CapacityScheduling");
	if (excess.reason == OVER_OWN_MAX && !resources_find(budget.quota->max, resource))
		add_detail(inquiry, cause, "its max omits %s, which the plugin reads as 0", resource);
	if (excess.reason == OVER_ALL_MINS && excess.limit <= 0)
		add_detail(inquiry, cause, "no quota has a min of %s, and only what a min holds is lent",
		           resource);
	if (excess.reason == OVER_ALL_MINS && excess.wanted > 0 &&
	    budget.used.at[d] + excess.wanted <= budget.least.at[d]) {
		add_detail(inquiry, cause,
		           "it is within its own min, so the plugin may evict pods that have borrowed");
		inquiry->diagnosis->may_evict = true;
	}
	if (excess.wanted <= excess.limit)
		name_users(inquiry, cause, &excess);
	if (inquiry->in_depth)
		propose_raising(inquiry, cause, &budget, pending);
}

static void propose_group(struct inquiry *inquiry, struct cause *cause, const char *name)
{
	struct arena *arena = inquiry->arena;
	int64_t members = 0;
	EACH(task, inquiry->work->tasks)
		members += task->state == TASK_PENDING &&
		           text_equal(label_value(task->labels, COSCHEDULING_GROUP_LABEL), name);
	add_edit(inquiry,
	         add_remedy(inquiry, cause, BY_OWNER, "create the PodGroup, for its %" PRId64 " pod%s",
	                    members, plural((size_t)members)),
	         EDIT_CREATE, NULL, NULL,
	         json_value(arena,
	                    "{\"apiVersion\":\"scheduling.x-k8s.io/v1alpha1\",\"kind\":\"PodGroup\","
	                    "\"metadata\":{\"name\":%s,\"namespace\":%s},"
	                    "\"spec\":{\"minMember\":%" PRId64 "}}",
	                    json_quoted(arena, name), json_quoted(arena, inquiry->work->namespace),
	                    members));
}

void examine_group_label(struct inquiry *inquiry, const struct task *task)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	const char *name = missing_coscheduling_group(inquiry->world, task);
	if (!name)
		return;
	const char *namespace = inquiry->work->namespace;
	struct cause *cause =
		add_cause(inquiry, CAUSE_GANG_INCOMPLETE, STAGE_ALLOCATE,
	              reference_to(inquiry, KIND_COSCHEDULING_GROUP, name), NULL,
	              "its pods' label %s names PodGroup \"%s\", which does not exist",
	              COSCHEDULING_GROUP_LABEL, name);
	cause->heading = say(inquiry, "scheduler \"%s\", Coscheduling", task_scheduler(task));
	cause->is_permanent = require_plugin(
		inquiry, task, scheduler_of(inquiry->world, task).coscheduling, "Coscheduling");
	const char *near = snapshot_near_name(snapshot, KIND_COSCHEDULING_GROUP, namespace, name);
	if (near)
		add_detail(inquiry, cause, "there is a PodGroup \"%s\"", near);
	if (snapshot_find(snapshot, KIND_POD_GROUP, namespace, name))
		add_detail(inquiry, cause,
		           "a Volcano PodGroup has that name, but the label names one of "
		           "scheduling.x-k8s.io");
	propose_group(inquiry, cause, name);
}

void doubt_scheduler_plugins(struct inquiry *inquiry, const struct task *task)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	struct scheduler_match match = scheduler_of(inquiry->world, task);
	gap_list *doubts = &inquiry->diagnosis->doubts;
	if (match.coscheduling >= PLUGIN_LIKELY && !task->gang &&
	    label_value(task->labels, COSCHEDULING_GROUP_LABEL))
		was_read(inquiry, doubts, KIND_COSCHEDULING_GROUP, false);
	if (match.capacity_scheduling != PLUGIN_ON)
		return;
	bool has_quota = false;
	EACH_OBJECT(elastic_quota, quota, snapshot, KIND_ELASTIC_QUOTA)
		has_quota = has_quota || text_equal(quota->meta.namespace, inquiry->work->namespace);
	was_read(inquiry, doubts, KIND_ELASTIC_QUOTA, has_quota);
}
