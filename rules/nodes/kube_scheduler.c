#include "rules/nodes/kube_scheduler.h"

#include "core/text.h"
#include "rules/kueue/admission.h"
#include "rules/volcano/installation.h"

const struct node_policy kube_scheduler_policy = {.filters = KUBE_SCHEDULER_FILTERS};

static bool deployment_serves(const struct world *world, const struct deployment *deployment,
                              const char *name)
{
	const char *config = deployment_config(world->snapshot, deployment);
	return deployment->component == COMPONENT_KUBE_SCHEDULER &&
	       (text_equal(deployment->meta.name, name) ||
	        text_contains(config, arena_printf(world->arena, "schedulerName: %s\n", name)));
}

static bool has_answered(const struct pod *pod)
{
	return pod->node_name || object_condition(&pod->meta, "PodScheduled");
}

static struct scheduler_match find_scheduler(const struct world *world, const char *name)
{
	EACH_OBJECT(deployment, deployment, world->snapshot, KIND_DEPLOYMENT)
		if (deployment->component && deployment_serves(world, deployment, name))
			return (struct scheduler_match){SCHEDULER_SECOND, deployment};
	EACH(task, world->tasks)
		if (task->pod && text_equal(task_scheduler(task), name) && has_answered(task->pod))
			return (struct scheduler_match){SCHEDULER_FOREIGN, NULL};
	return (struct scheduler_match){SCHEDULER_NOBODY, NULL};
}

struct scheduler_match scheduler_of(struct world *world, const struct task *task)
{
	const char *name = task_scheduler(task);
	if (string_list_has(world->volcano->scheduler_names, name))
		return (struct scheduler_match){SCHEDULER_VOLCANO, world->volcano->scheduler};
	if (text_equal(name, "default-scheduler"))
		return (struct scheduler_match){SCHEDULER_DEFAULT, NULL};
	struct scheduler_match *match = map_get(&world->schedulers, name);
	if (!match) {
		match = NEW(world->arena, struct scheduler_match);
		*match = find_scheduler(world, name);
		map_put(world->arena, &world->schedulers, name, match);
	}
	return *match;
}

bool task_is_gated(const struct task *task)
{
	EACH(gate, task->shape->spec->scheduling_gates)
		if (!text_contains(gate, "volcano.sh/") &&
		    !(text_starts(gate, "kueue.x-k8s.io/") && kueue_admits(task->work)))
			return true;
	return false;
}

static struct vector bound_in(struct world *world, const char *namespace)
{
	struct vector used = {0};
	task_list tasks = world_tenancy(world, namespace)->tasks;
	EACH(task, tasks)
		if (task_holds_room(task))
			vector_add_demand(&used, task->shape->demand, 1);
	return used;
}

static struct group_refusal first_excess(struct group_refusal refusal, uint64_t dimensions,
                                         const struct vector *wanted, const struct vector *used,
                                         const struct vector *limit)
{
	EACH_DIMENSION(d, dimensions)
		if (wanted->at[d] > 0 && used->at[d] + wanted->at[d] > limit->at[d])
			return (struct group_refusal){refusal.reason, refusal.quota, d,
			                              wanted->at[d],  used->at[d],   limit->at[d]};
	return (struct group_refusal){0};
}

/* CapacityScheduling: at most the namespace's max, and all namespaces at most the sum of the mins.
 */
static struct group_refusal elastic_quota_refusal(struct world *world, const struct gang *gang)
{
	struct group_refusal refusal = {.reason = GROUP_OVER_ELASTIC_QUOTA};
	struct vector wanted = {0}, all_used = {0}, all_minimums = {0};
	EACH_OBJECT(elastic_quota, quota, world->snapshot, KIND_ELASTIC_QUOTA)
		if (text_equal(quota->meta.namespace, gang->work->namespace))
			refusal.quota = quota;
	if (!refusal.quota)
		return (struct group_refusal){0};
	EACH(task, gang->tasks)
		if (task->state == TASK_PENDING)
			vector_add_demand(&wanted, task->shape->demand, 1);
	struct vector used = bound_in(world, gang->work->namespace);
	struct vector most = vector_of(&world->dimensions, refusal.quota->max);
	uint64_t limited = most.scalars;
	EACH_DIMENSION(d, ALWAYS_PRESENT)
		limited |= resources_find(refusal.quota->max, world->dimensions.names[d]) ? BIT(d) : 0;
	struct group_refusal over = first_excess(refusal, limited, &wanted, &used, &most);
	if (over.reason || !snapshot_covers(world->snapshot, KIND_ELASTIC_QUOTA, NULL))
		return over;
	EACH_OBJECT(elastic_quota, quota, world->snapshot, KIND_ELASTIC_QUOTA) {
		struct vector theirs = bound_in(world, quota->meta.namespace);
		struct vector minimum = vector_of(&world->dimensions, quota->min);
		vector_add(&all_used, &theirs, 1);
		vector_add(&all_minimums, &minimum, 1);
	}
	return first_excess(refusal, vector_keys(&all_minimums), &wanted, &all_used, &all_minimums);
}

struct group_refusal coscheduling_refusal(struct world *world, const struct gang *gang)
{
	size_t members = gang->tasks.count - count_tasks(gang->tasks, TASK_GONE);
	if ((int64_t)members < gang->group->min_member)
		return (struct group_refusal){.reason = GROUP_LACKS_PODS};
	struct vector minimum = vector_of(&world->dimensions, gang->group->min_resources);
	struct vector total = {0}, used = {0};
	EACH(host, world->hosts) {
		vector_add(&total, &host->allocatable, 1);
		vector_add(&used, &host->used, 1);
	}
	EACH(task, gang->tasks)
		if (task->host)
			vector_add_demand(&used, task->shape->demand, -1);
	struct group_refusal gap = first_excess((struct group_refusal){.reason = GROUP_LACKS_RESOURCES},
	                                        vector_keys(&minimum), &minimum, &used, &total);
	return gap.reason && world->hosts.count ? gap : elastic_quota_refusal(world, gang);
}

static bool is_served(struct world *world, const struct task *task)
{
	struct scheduler_match match = scheduler_of(world, task);
	if (match.kind == SCHEDULER_VOLCANO || task_is_gated(task))
		return false;
	bool is_up =
		match.kind != SCHEDULER_NOBODY && (!match.deployment || match.deployment->ready_replicas);
	return is_up || task->work->waived & WAIVE_SCHEDULER;
}

static size_t place_each(struct world *world, task_list tasks)
{
	size_t placed = 0;
	const struct pod_shape *misfit = NULL;
	EACH(task, tasks) {
		if (task->shape != misfit && place_one(world, &kube_scheduler_policy, task))
			placed++;
		else
			misfit = task->shape;
	}
	return placed;
}

static bool schedule(struct world *world, const struct gang *gang, task_list pending)
{
	if (gang && coscheduling_refusal(world, gang).reason)
		return false;
	if (place_together(world, &kube_scheduler_policy, pending))
		return true;
	int64_t needed =
		gang ? gang->group->min_member - (int64_t)count_tasks(gang->tasks, TASK_BOUND) : 0;
	if (needed >= (int64_t)pending.count)
		return false;
	size_t placed = place_each(world, pending);
	if ((int64_t)placed >= needed)
		return placed;
	EACH(task, pending)
		world_unbind(task);
	return false;
}

struct waiting_work {
	struct work *work;
	task_list pending;
	int64_t priority;
	size_t order;
};

static int by_priority_and_age(const void *left, const void *right)
{
	const struct waiting_work *a = left, *b = right;
	if (a->priority != b->priority)
		return COMPARE(b->priority, a->priority);
	int age = object_compare_age(a->work->subject, b->work->subject);
	return age ? age : COMPARE(a->order, b->order);
}

const struct gang *coscheduled_gang(struct world *world, const struct task *task)
{
	if (!task->gang || task->gang->group->meta.kind != KIND_COSCHEDULING_GROUP)
		return NULL;
	/* The default scheduler ignores the label, unless the plugin has taken its place. */
	bool has_plugin = scheduler_of(world, task).kind != SCHEDULER_DEFAULT ||
	                  !count_tasks(task->gang->tasks, TASK_BOUND);
	return has_plugin ? task->gang : NULL;
}

void kube_scheduler_cycle(struct world *world)
{
	LIST(struct waiting_work) line = {0};
	EACH(work, world->works) {
		task_list pending = {0};
		EACH(task, work->tasks)
			if (task->state == TASK_PENDING && is_served(world, task))
				PUSH(&world->cycle, pending, task);
		if (pending.count)
			PUSH(&world->cycle, line,
			     (struct waiting_work){work, pending, pending.items[0]->shape->spec->priority,
			                           line.count});
	}
	SORT(line, by_priority_and_age);
	EACH_AT(entry, line) {
		if (count_tasks(entry->pending, TASK_PENDING) < entry->pending.count ||
		    !work_may_find_room(world, entry->work))
			continue;
		if (schedule(world, coscheduled_gang(world, entry->pending.items[0]), entry->pending))
			world->changes++;
		else
			work_found_no_room(world, entry->work);
	}
}
