#include "rules/simulation/profile.h"

#include "core/base/text.h"
#include "rules/kueue/admission.h"
#include "rules/model/refusal.h"
#include "rules/model/requests.h"
#include "rules/volcano/usage.h"

static const char *volcano_queue_of(struct world *world, const struct job_state *job_state)
{
	const struct gang *own = job_own_gang(job_state);
	EACH(gang, job_state->gangs)
		if (gang->group->meta.kind == KIND_POD_GROUP && (!own || gang == own))
			return gang_queue(world, gang);
	return job_state->job ? text_or(job_state->job->policy.queue, NULL) : NULL;
}

struct queues queues_of(struct arena *arena, struct world *world, const struct job_state *job_state)
{
	struct queues queues = {0};
	const char *name = volcano_queue_of(world, job_state);
	while (!text_empty(name) && !string_list_has(queues.volcano, name)) {
		PUSH(arena, queues.volcano, arena_strdup(arena, name));
		const struct object *queue = snapshot_find(world->snapshot, KIND_QUEUE, NULL, name);
		name = queue ? AS(queue, queue)->parent : NULL;
	}
	const struct workload_state *workload_state = job_state->workload_state;
	const char *local = workload_state ? workload_state->queue_name : NULL;
	queues.named =
		text_or(arena_strdup(arena, local), queues.volcano.count ? queues.volcano.items[0] : NULL);
	const struct quota_node *node = workload_state ? workload_state->queue : NULL;
	const struct workload *workload = workload_of(job_state);
	if (workload_state && workload_state->local_queue)
		queues.cluster_queue = workload_state->local_queue->cluster_queue;
	if (workload && workload->admitted_by)
		queues.cluster_queue = workload->admitted_by;
	if (node && node->parent && !node->in_cycle && !node->parent->in_cycle)
		queues.cohort = arena_strdup(arena, quota_root(node)->name);
	return queues;
}

bool queues_include(const struct queues *queues, const char *name)
{
	return text_equal(queues->named, name) || text_equal(queues->cluster_queue, name) ||
	       string_list_has(queues->volcano, name);
}

resources requests_of(struct arena *arena, const struct job_state *job_state)
{
	if (job_state->job)
		return job_demand(arena, job_state->job);
	resources total = {0};
	const struct workload *workload = workload_of(job_state);
	if (workload) {
		EACH_AT(set, workload->pod_sets)
			total = resources_add(
				arena, total,
				resources_times(arena, pod_requests(arena, set->spec), set->replicas));
		return total;
	}
	EACH(task, job_state->tasks)
		if (task->state != TASK_SUCCEEDED && task->state != TASK_FAILED)
			total = resources_add(arena, total, pod_requests(arena, task->shape->spec));
	bool is_bare_group = !job_state->tasks.count && job_state->gangs.count;
	return is_bare_group ? job_state->gangs.items[0]->group->min_resources : total;
}

int64_t held_since(const struct job_state *job_state)
{
	const struct workload *workload = workload_of(job_state);
	const struct condition *eviction = workload ? object_is(&workload->meta, "Evicted") : NULL;
	return GREATER(job_state->subject->created, eviction ? eviction->since : 0);
}

/* A deadline that is long past is one that nothing enforces. `since` is 0 until its clock runs. */
static int64_t left_of(const struct world *world, int64_t limit, int64_t since)
{
	if (limit <= 0)
		return NO_DEADLINE;
	int64_t left =
		LESSER(limit, INT32_MAX) - (since ? GREATER(world->snapshot->time - since, 0) : 0);
	return left < -PATIENCE_SECONDS || limit > INT32_MAX ? NO_DEADLINE : GREATER(left, 0);
}

static int64_t sooner(int64_t a, int64_t b)
{
	return a == NO_DEADLINE || b == NO_DEADLINE ? GREATER(a, b) : LESSER(a, b);
}

static int64_t left_by_kueue(const struct world *world, const struct job_state *job_state)
{
	const struct workload *workload = workload_of(job_state);
	if (workload) {
		const struct condition *admission = object_is(&workload->meta, "Admitted");
		return left_of(world, workload->deadline, admission ? admission->since : 0);
	}
	int64_t limit = 0;
	if (job_state->workload_state)
		text_to_integer(label_value(job_state->subject->labels, KUEUE_DEADLINE_LABEL), &limit);
	return left_of(world, limit, 0);
}

static int64_t left_by_controller(const struct world *world, const struct job_state *job_state)
{
	const struct job *job = job_state->job;
	if (job_state->started == NOT_STARTED || job_state->placed_at)
		return left_of(world, job->deadline, 0);
	int64_t since = job->started;
	/* A child keeps the deadline for its job, and counts from its own start. */
	int64_t last_pod = 0;
	EACH(task, job_state->tasks)
		if (task->pod && (!since || (job->type->child && role_runs_as_batch_job(job, task->role))))
			last_pod = GREATER(last_pod, task->pod->meta.created);
	if (!since || job->type->child)
		since = last_pod ? GREATER(since, last_pod) : 0;
	return left_of(world, job->deadline, since);
}

/* A pod's own deadline ends nothing if a controller replaces the pod. */
static int64_t left_by_kubelet(const struct world *world, const struct job_state *job_state)
{
	int64_t longest = NO_DEADLINE;
	EACH(task, job_state->tasks) {
		int64_t left = task->pod && !task->pod->meta.owner
		                   ? left_of(world, task->shape->spec->deadline, task->pod->started)
		                   : NO_DEADLINE;
		if (left == NO_DEADLINE)
			return NO_DEADLINE;
		longest = GREATER(longest, left);
	}
	return longest;
}

int64_t seconds_left(const struct world *world, const struct job_state *job_state)
{
	return sooner(left_by_kueue(world, job_state), job_state->job
	                                                   ? left_by_controller(world, job_state)
	                                                   : left_by_kubelet(world, job_state));
}
