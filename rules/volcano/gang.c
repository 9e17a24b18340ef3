#include "rules/volcano/gang.h"

#include "core/base/text.h"
#include "rules/kueue/admission.h"
#include "rules/model/requests.h"

enum census { EXISTING, PLACED };

const char *task_role_key(const struct task *task)
{
	const char *key = text_or(task_annotation(task, VOLCANO_ROLE_KEY),
	                          label_value(task->labels, VOLCANO_ROLE_KEY));
	/* training-operator marks its pods' roles, and mpi-operator does not. */
	return key || task->pod ? key : label_value(task->labels, "training.kubeflow.org/replica-type");
}

static bool counts(struct volcano_scheduler *scheduler, const struct task *task, enum census census)
{
	if (task->state == TASK_BOUND || task->state == TASK_SUCCEEDED)
		return true;
	return scheduler_sees_pending(scheduler, task) &&
	       (census == EXISTING || task_is_best_effort(scheduler, task));
}

static int64_t count_members(struct volcano_scheduler *scheduler, const struct gang *gang,
                             const char *role, enum census census)
{
	int64_t count = 0;
	EACH(task, gang->tasks)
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
	struct map sizes = {0};
	int64_t whole = 0;
	EACH(task, gang->tasks) {
		if (!counts(scheduler, task, census) ||
		    (policy->pods.items && !selector_matches(policy->pods, task->labels)))
			continue;
		const char *name = "";
		EACH(key, policy->match_label_keys)
			name = arena_printf(&scheduler->world->cycle, "%s/%s", name,
			                    text_or(label_value(task->labels, key), ""));
		int64_t *size = map_get(&sizes, name);
		if (!size) {
			size = NEW(&scheduler->world->cycle, int64_t);
			map_put(&scheduler->world->cycle, &sizes, name, size);
		}
		whole += ++*size == (census == EXISTING ? 1 : GREATER(policy->size, 1));
	}
	return whole;
}

static struct gang_shortfall shortfall(struct volcano_scheduler *scheduler, const struct gang *gang,
                                       enum census census)
{
	struct volcano_rules *rules = &scheduler->rules;
	int64_t members = count_members(scheduler, gang, NULL, census);
	if (members < gang->group->min_member)
		return (struct gang_shortfall){GANG_LACKS_PODS, NULL, members, gang->group->min_member};
	resources minimums = role_minimums(gang);
	EACH_AT(entry, minimums) {
		int64_t has = count_members(scheduler, gang, entry->name, census);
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

static double falling_priority(const struct task *task)
{
	int64_t priority = task->shape->spec->priority;
	text_to_integer(task_annotation(task, "volcano.sh/task-priority"), &priority);
	return -(double)priority;
}

task_list gang_pending_tasks(struct arena *arena, struct volcano_scheduler *scheduler,
                             const struct gang *gang)
{
	task_list pending = {0};
	EACH(task, gang->tasks)
		if (scheduler_sees_pending(scheduler, task) && !task_is_gated(task))
			PUSH(arena, pending, task);
	return sorted_by(arena, pending, falling_priority);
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
			entry_minimum(entry) - count_members(scheduler, gang, entry->name, PLACED);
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
