#include "rules/kube_scheduler/cycle.h"

#include <assert.h>

#include "core/base/text.h"
#include "rules/kube_scheduler/elastic_quota.h"
#include "rules/kube_scheduler/pod_by_pod.h"
#include "rules/kube_scheduler/type.h"
#include "rules/kueue/admission.h"

struct group_test test_coscheduled_group(struct world *world, const struct gang *gang)
{
	size_t members = gang->tasks.count - count_tasks(gang->tasks, TASK_GONE);
	if ((int64_t)members < gang->group->min_member)
		return (struct group_test){.reason = GROUP_LACKS_PODS};
	struct vector minimum = vector_of(&world->dimensions, gang->group->min_resources);
	struct vector total = {0}, used = {0};
	EACH(node_state, world->node_states) {
		vector_add(&total, &node_state->allocatable, 1);
		vector_add(&used, &node_state->used, 1);
	}
	EACH(task, gang->tasks)
		if (task->node_state)
			vector_add_demand(&used, task->shape->demand, -1);
	EACH_DIMENSION(d, world->node_states.count ? vector_keys(&minimum) : 0)
		if (minimum.at[d] > 0 && used.at[d] + minimum.at[d] > total.at[d])
			return (struct group_test){GROUP_LACKS_RESOURCES, d, minimum.at[d], used.at[d],
			                           total.at[d]};
	return (struct group_test){0};
}

static bool is_served(struct world *world, const struct task *task)
{
	const struct scheduler *scheduler = scheduler_of(world, task);
	if (scheduler->type != &kube_scheduler_type || task_is_gated(task))
		return false;
	bool is_up = scheduler->identity != SCHEDULER_NOBODY &&
	             (!scheduler->deployment || scheduler->deployment->ready_replicas);
	return is_up || task->job_state->waived & WAIVE_SCHEDULER;
}

static size_t place_each(struct world *world, struct elastic_budget *budget, task_list tasks)
{
	size_t placed = 0;
	const struct pod_shape *misfit = NULL;
	EACH(task, tasks) {
		if (task->shape == misfit || elastic_excess(budget, (task_list){&task, 1, 1}).reason ||
		    !place_one(world, &kube_scheduler_policy, task)) {
			misfit = task->shape;
			continue;
		}
		elastic_spend(budget, task);
		placed++;
	}
	return placed;
}

static bool coscheduling_refuses(struct world *world, const struct task *task)
{
	const struct gang *gang = coscheduled_gang(world, task);
	return missing_coscheduling_group(world, task) ||
	       (gang && test_coscheduled_group(world, gang).reason);
}

const char *plugin_over(struct world *world, const struct task *task)
{
	if (coscheduled_gang(world, task) || missing_coscheduling_group(world, task))
		return "Coscheduling";
	return elastic_budget_for(world, task).quota ? "CapacityScheduling" : NULL;
}

bool plugin_may_preempt(struct world *world, task_list pending)
{
	return plugin_over(world, pending.items[0]) && !coscheduling_refuses(world, pending.items[0]) &&
	       preemption_would_do(world, pending, NULL);
}

static bool schedule_freely(struct world *world, task_list pending)
{
	if (!packing_will_do(world, pending))
		return place_pod_by_pod(world, pending);
	if (place_together(world, &kube_scheduler_policy, pending))
		return true;
	return may_get_room_made(world, pending)
	           ? place_pod_by_pod(world, pending)
	           : place_each(world, &(struct elastic_budget){0}, pending);
}

static bool schedule(struct world *world, task_list pending)
{
	assert(pending.items);
	if (!plugin_over(world, pending.items[0]))
		return schedule_freely(world, pending);
	if (coscheduling_refuses(world, pending.items[0]))
		return false;
	const struct gang *gang = coscheduled_gang(world, pending.items[0]);
	struct elastic_budget budget = elastic_budget_for(world, pending.items[0]);
	if (!elastic_excess(&budget, pending).reason &&
	    place_together(world, &kube_scheduler_policy, pending))
		return true;
	int64_t needed =
		gang ? gang->group->min_member - (int64_t)count_tasks(gang->tasks, TASK_BOUND) : 0;
	if (needed >= (int64_t)pending.count)
		return false;
	size_t placed = place_each(world, &budget, pending);
	if ((int64_t)placed >= needed)
		return placed;
	EACH(task, pending)
		world_unbind(world, task);
	return false;
}

struct waiting_work {
	struct job_state *job_state;
	task_list pending;
	int64_t priority;
	bool is_nominated; /* so that no pod of its priority may take that room */
	size_t order;
};

static int by_priority_and_age(const void *left, const void *right)
{
	const struct waiting_work *a = left, *b = right;
	if (a->priority != b->priority)
		return COMPARE(b->priority, a->priority);
	if (a->is_nominated != b->is_nominated)
		return COMPARE(b->is_nominated, a->is_nominated);
	int age = object_compare_age(a->job_state->subject, b->job_state->subject);
	return age ? age : COMPARE(a->order, b->order);
}

const struct gang *coscheduled_gang(struct world *world, const struct task *task)
{
	if (!task->gang || task->gang->group->meta.kind != KIND_COSCHEDULING_GROUP)
		return NULL;
	/* Where the plugin is a guess, pods that were placed without the rest rule it out. */
	struct kube_profile profile = kube_profile_of(world, task);
	bool is_disproved = profile.kind == PROFILE_DEFAULT && profile.coscheduling != PLUGIN_ON &&
	                    count_tasks(task->gang->tasks, TASK_BOUND);
	return profile.coscheduling != PLUGIN_OFF && !is_disproved ? task->gang : NULL;
}

const char *missing_coscheduling_group(struct world *world, const struct task *task)
{
	const char *name = label_value(task->labels, COSCHEDULING_GROUP_LABEL);
	bool has_group = task->gang && task->gang->group->meta.kind == KIND_COSCHEDULING_GROUP;
	bool is_missing = !has_group && snapshot_lacks(world->snapshot, KIND_COSCHEDULING_GROUP,
	                                               task->job_state->namespace, name);
	return is_missing && kube_profile_of(world, task).coscheduling >= PLUGIN_LIKELY ? name : NULL;
}

task_list take_pods_scheduled_alike(struct world *world, task_list *pending)
{
	task_list alike = {0}, others = {0};
	const struct task *first = pending->items[0];
	const char *label = label_value(first->labels, COSCHEDULING_GROUP_LABEL);
	EACH(task, *pending) {
		bool is_alike = task->gang == first->gang &&
		                text_equal(task_scheduler(task), task_scheduler(first)) &&
		                !text_compare(label_value(task->labels, COSCHEDULING_GROUP_LABEL), label);
		task_list *list = is_alike ? &alike : &others;
		PUSH(&world->cycle, *list, task);
	}
	*pending = others;
	return alike;
}

void kube_scheduler_cycle(struct world *world)
{
	LIST(struct waiting_work) line = {0};
	EACH(job_state, world->job_states) {
		task_list pending = {0};
		int64_t priority = INT64_MIN;
		bool is_nominated = false;
		EACH(task, job_state->tasks) {
			if (task->state != TASK_PENDING || !is_served(world, task))
				continue;
			PUSH(&world->cycle, pending, task);
			priority = GREATER(priority, task->shape->spec->priority);
			is_nominated = is_nominated || nominated_node(world, task);
		}
		if (pending.count)
			PUSH(&world->cycle, line,
			     (struct waiting_work){job_state, pending, priority, is_nominated, line.count});
	}
	SORT(line, by_priority_and_age);
	EACH_AT(entry, line) {
		if (count_tasks(entry->pending, TASK_PENDING) < entry->pending.count ||
		    !job_may_find_room(world, entry->job_state))
			continue;
		bool placed_any = false;
		while (entry->pending.count)
			placed_any |= schedule(world, take_pods_scheduled_alike(world, &entry->pending));
		if (placed_any)
			world->changes++;
		else
			job_found_no_room(world, entry->job_state);
	}
}
