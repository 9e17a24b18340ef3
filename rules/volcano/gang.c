#include "rules/volcano/gang.h"

#include <math.h>

#include "core/base/text.h"
#include "rules/kueue/admission.h"
#include "rules/model/requests.h"
#include "rules/volcano/enqueue.h"

enum census { EXISTING, PROMISED, PLACED };

const char *task_role_key(const struct task *task)
{
	const char *key = text_or(task_annotation(task, VOLCANO_ROLE_KEY),
	                          label_value(task->labels, VOLCANO_ROLE_KEY));
	/* training-operator marks its pods' roles, and mpi-operator does not. */
	return key || task->pod ? key : label_value(task->labels, "training.kubeflow.org/replica-type");
}

static bool counts(struct volcano_scheduler *scheduler, const struct task *task, enum census census)
{
	if (task->state == TASK_BOUND || task->state == TASK_SUCCEEDED ||
	    (census == PROMISED && task->trial_node))
		return true;
	return scheduler_sees_pending(scheduler, task) &&
	       (census == EXISTING || task_is_best_effort(scheduler, task));
}

static int64_t count_members(struct volcano_scheduler *scheduler, task_list tasks, const char *role,
                             enum census census)
{
	int64_t count = 0;
	EACH(task, tasks)
		count +=
			counts(scheduler, task, census) && (!role || text_equal(task_role_key(task), role));
	return count;
}

static int64_t entry_minimum(const struct amount *entry)
{
	return (int64_t)LESSER(quantity_units(entry->value), INT32_MAX);
}

int64_t ignored_role_minimums(const struct pod_group *group)
{
	int64_t sum = 0;
	EACH_AT(entry, group->min_task_member)
		sum += entry_minimum(entry);
	return group->min_member < sum ? sum : 0;
}

static resources role_minimums(const struct gang *gang)
{
	return ignored_role_minimums(gang->group) ? (resources){0} : gang->group->min_task_member;
}

int64_t ignored_task_minimums(const struct job *job)
{
	int64_t sum = sum_of_role_minimums(job);
	bool any_is_meant = false;
	EACH_AT(role, job->roles) {
		/* The webhook fills in the replicas, and with one task there is nothing more to lose. */
		any_is_meant |= role->min_available > 0 &&
		                (job->roles.count > 1 || role->min_available != role->replicas);
	}
	int64_t own = job->policy.min_available;
	return job->type->role_list && any_is_meant && own > 0 && own < sum ? sum : 0;
}

static int64_t count_subgroups(struct volcano_scheduler *scheduler, const struct gang *gang,
                               const struct subgroup_policy *policy, enum census census)
{
	subgroup_list subgroups = gang_subgroups(scheduler, gang);
	int64_t whole = 0;
	EACH(subgroup, subgroups)
		whole +=
			subgroup->policy == policy && count_members(scheduler, subgroup->tasks, NULL, census) >=
											  (census == EXISTING ? 1 : subgroup->minimum);
	return whole;
}

static struct gang_shortfall shortfall(struct volcano_scheduler *scheduler, const struct gang *gang,
                                       enum census census)
{
	struct volcano_rules *rules = &scheduler->rules;
	int64_t members = count_members(scheduler, gang->tasks, NULL, census);
	if (members < gang->group->min_member)
		return (struct gang_shortfall){GANG_LACKS_PODS, NULL, members, gang->group->min_member};
	resources minimums = role_minimums(gang);
	EACH_AT(entry, minimums) {
		int64_t has = count_members(scheduler, gang->tasks, entry->name, census);
		if (has < entry_minimum(entry) ||
		    (!has && census == EXISTING && volcano_suffers(rules, ZERO_ROLE_MINIMUM_IS_INVALID)))
			return (struct gang_shortfall){GANG_LACKS_ROLE, entry->name, has, entry_minimum(entry)};
	}
	EACH_AT(policy, gang->group->subgroups) {
		int64_t has = count_subgroups(scheduler, gang, policy, census);
		if (has < policy->min_subgroups && volcano_has(rules, HAS_SUBGROUPS))
			return (struct gang_shortfall){GANG_LACKS_SUBGROUPS, policy->name, has,
			                               policy->min_subgroups};
	}
	return (struct gang_shortfall){0};
}

struct gang_shortfall gang_invalidity(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	return config_plugin(&scheduler->config, "gang") ? shortfall(scheduler, gang, EXISTING)
	                                                 : (struct gang_shortfall){0};
}

bool gang_is_ready(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	return !volcano_plugin(scheduler, "gang", "enableJobReady") ||
	       !shortfall(scheduler, gang, PLACED).reason;
}

bool gang_is_whole(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	return !shortfall(scheduler, gang, PLACED).reason;
}

bool subgroup_is_ready(struct volcano_scheduler *scheduler, const struct gang *gang,
                       const struct subgroup *subgroup)
{
	if (!gang_has_subgroups(scheduler, gang))
		return gang_is_ready(scheduler, gang);
	return !volcano_plugin(scheduler, "gang", "enabledSubJobReady") ||
	       count_members(scheduler, subgroup->tasks, NULL, PLACED) >= subgroup->minimum;
}

bool gang_is_promised(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	const struct plugin *plugin = volcano_plugin(scheduler, "gang", "enableJobPipelined"),
						*sla = volcano_plugin(scheduler, "sla", "enableJobPipelined");
	int64_t deadline =
		plugin && sla && sla->tier < plugin->tier ? sla_deadline(scheduler, gang) : 0;
	return !plugin || (deadline && deadline <= scheduler->world->snapshot->time) ||
	       !shortfall(scheduler, gang, PROMISED).reason;
}

/* The first tier that has gang or priority decides, and both must agree. */
bool gang_is_starving(const struct volcano_scheduler *scheduler, const struct gang *gang,
                      int64_t with_nodes)
{
	const struct plugin *minimum = volcano_plugin(scheduler, "gang", "enableJobStarving"),
						*whole = volcano_plugin(scheduler, "priority", "enableJobStarving");
	if (minimum && (!whole || minimum->tier <= whole->tier))
		return with_nodes < gang->group->min_member;
	return whole && with_nodes < (int64_t)gang->tasks.count;
}

struct ordered_task {
	struct task *task;
	double key;
	size_t order;
};
typedef LIST(struct ordered_task) task_order;

static int by_key(const void *left, const void *right)
{
	const struct ordered_task *a = left, *b = right;
	return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->order, b->order);
}

static task_list sorted_by(struct arena *arena, task_list tasks, double (*key)(const struct task *))
{
	task_order order = {0};
	EACH(task, tasks)
		PUSH(arena, order, (struct ordered_task){task, key(task), order.count});
	SORT(order, by_key);
	for (size_t i = 0; i < order.count; i++)
		tasks.items[i] = order.items[i].task;
	return tasks;
}

int64_t task_priority(const struct task *task)
{
	int64_t priority = task->shape->spec->priority;
	text_to_integer(task_annotation(task, "volcano.sh/task-priority"), &priority);
	return priority;
}

static double falling_priority(const struct task *task)
{
	return -(double)task_priority(task);
}

int64_t task_index(const struct task *task)
{
	const char *name = task->pod ? task->pod->meta.name : "", *dash = strrchr(name, '-');
	int64_t index;
	return dash != strchr(name, '-') && text_to_integer(dash + 1, &index) ? index : NO_INDEX;
}

static double index_or_last(const struct task *task)
{
	int64_t index = task_index(task);
	return index == NO_INDEX ? INFINITY : (double)index;
}

task_list pending_among(struct arena *arena, struct volcano_scheduler *scheduler, task_list tasks)
{
	task_list pending = {0};
	EACH(task, tasks)
		if (scheduler_sees_pending(scheduler, task) && !task_is_gated(task) && !task->trial_node)
			PUSH(arena, pending, task);
	return sorted_by(arena, pending, falling_priority);
}

task_list gang_pending_tasks(struct arena *arena, struct volcano_scheduler *scheduler,
                             const struct gang *gang)
{
	return pending_among(arena, scheduler, gang->tasks);
}

task_list tasks_by_index(struct arena *arena, task_list tasks)
{
	return sorted_by(arena, sorted_by(arena, tasks, index_or_last), falling_priority);
}

struct vector tasks_demand(task_list tasks)
{
	struct vector demand = {0};
	EACH(task, tasks)
		vector_add_demand(&demand, task->shape->demand, 1);
	return demand;
}

bool task_is_nominated(const struct task *task)
{
	return task->is_nominated || (task->pod && !task->was_evicted && task->pod->nominated_node);
}

/* Devices outweigh cores, and both are in thousandths. */
static double size_of(const struct task *task)
{
	double size = 0;
	EACH_AT(part, task->shape->demand)
		size += part->dimension == DIM_CPU   ? part->amount
		        : part->dimension > DIM_PODS ? part->amount * 100
		                                     : 0;
	return size;
}

task_list gang_needed_tasks(struct arena *arena, struct volcano_scheduler *scheduler,
                            const struct gang *gang)
{
	task_list pending = gang_pending_tasks(arena, scheduler, gang), needed = {0};
	int64_t placed =
		(int64_t)(count_tasks(gang->tasks, TASK_BOUND) + count_tasks(gang->tasks, TASK_SUCCEEDED));
	int64_t missing = gang->group->min_member - placed;
	bool needs_every_pod = !job_runs_at_minimum(gang->job_state);
	if (missing >= (int64_t)pending.count || needs_every_pod || gang->group->subgroups.count ||
	    gang_is_ready(scheduler, gang))
		return pending;
	pending = sorted_by(arena, pending, size_of);
	resources minimums = role_minimums(gang);
	EACH_AT(entry, minimums) {
		int64_t lacking =
			entry_minimum(entry) - count_members(scheduler, gang->tasks, entry->name, PLACED);
		EACH_AT(task, pending) {
			if (*task && lacking > 0 && text_equal(task_role_key(*task), entry->name)) {
				PUSH(arena, needed, *task);
				*task = NULL;
				lacking--;
			}
		}
	}
	EACH(task, pending)
		if (task && (int64_t)needed.count < missing)
			PUSH(arena, needed, task);
	return needed;
}
