#include "kubectl-mpijob/capacity/capacity.h"

#include "core/base/text.h"
#include "core/jobs/plain_jobs.h"
#include "core/objects/kueue_objects.h"
#include "kubectl-mpijob/diagnose/stages/idle_devices.h"
#include "rules/operator/installation.h"
#include "rules/operator/reconcile.h"
#include "rules/operator/refusals.h"
#include "rules/simulation/simulation.h"

/* The cluster as it is, with the jobs to vary submitted and nothing taken away for them. */
static struct world *open_with(const struct question *question, object_list jobs)
{
	struct premises *premises = arena_copy(question->arena, &question->premises, sizeof(*premises));
	premises->submitted = jobs;
	premises->withdrawn = (object_list){0};
	return world_open(question->arena, question->snapshot, premises);
}

static object_list plain_jobs(const struct question *question, const char *namespace,
                              const char *resource)
{
	struct arena *arena = question->arena;
	const char *amounts =
		text_equal(resource, "cpu")
			? "{\"cpu\":\"1\",\"memory\":\"128Mi\"}"
			: arena_printf(arena, "{\"cpu\":\"100m\",\"memory\":\"128Mi\",%s:\"1\"}",
	                       json_quoted(arena, resource));
	object_list jobs = {0};
	for (size_t i = 0; i < PLAIN_JOB_COUNT; i++) {
		struct node *root = plain_job(arena, i, "capacity-trial", amounts);
		node_add_text(arena, (struct node *)node_get(root, "metadata"), "namespace", namespace);
		struct object *job = question_decode(question, root);
		job->proposed = true;
		PUSH(arena, jobs, job);
	}
	return jobs;
}

static bool has_working_controller(struct world *world, const struct job_state *job_state)
{
	const struct controller *controller = controller_of(world, job_state->job);
	struct refusal unserved;
	return controller->project == PROJECT_COUNT ||
	       (controller->deployment && controller->deployment->ready_replicas &&
	        (!controller->watches || text_equal(controller->watches, job_state->namespace)) &&
	        !find_unserved_api(world, job_state, &unserved));
}

typedef LIST(struct toleration) toleration_list;

static void add_flavor_tolerations(struct world *world, const struct local_queue *queue,
                                   toleration_list *tolerations)
{
	const struct cluster_queue *shared =
		AS(cluster_queue,
	       snapshot_find(world->snapshot, KIND_CLUSTER_QUEUE, NULL, queue->cluster_queue));
	for (size_t i = 0; shared && i < shared->groups.count; i++) {
		EACH_AT(quota, shared->groups.items[i].flavors) {
			const struct resource_flavor *flavor =
				AS(resource_flavor,
			       snapshot_find(world->snapshot, KIND_RESOURCE_FLAVOR, NULL, quota->flavor));
			for (size_t t = 0; flavor && t < flavor->tolerations.count; t++)
				PUSH(world->arena, *tolerations, flavor->tolerations.items[t]);
		}
	}
}

/* A taint strands nothing if some queue's flavor tolerates it for the job. */
static struct task worker_of(struct world *world, lane_list lanes)
{
	const struct specimen *specimen = lanes.items[0].specimen;
	struct pod_spec *spec = arena_copy(
		world->arena, predicted_shape(world, specimen->job_state, specimen->worker)->spec,
		sizeof(*spec));
	toleration_list tolerations = {0};
	EACH(toleration, spec->tolerations)
		PUSH(world->arena, tolerations, toleration);
	EACH_AT(lane, lanes)
		if (lane->queue && lane->queue->kind == KIND_LOCAL_QUEUE)
			add_flavor_tolerations(world, AS(local_queue, lane->queue), &tolerations);
	spec->tolerations = (toleration_span){.items = tolerations.items, .count = tolerations.count};
	return (struct task){.role = specimen->worker,
	                     .shape = world_shape(world, spec),
	                     .labels = specimen->worker->labels,
	                     .job_state = specimen->job_state};
}

static const char *measure_of(resources worker)
{
	EACH_AT(request, worker)
		if (resource_is_accelerator(request->name) && request->value > 0)
			return request->name;
	return "cpu";
}

static bool is_held_by_quota(const struct diagnosis *diagnosis)
{
	/* What it evicts for, while nodes have room, is quota. */
	if (diagnosis && diagnosis->verdict == VERDICT_STARTS)
		return true;
	const struct cause *lead = diagnosis ? diagnosis->lead : NULL;
	return lead && (cause_is_quota(lead->id) || lead->id == CAUSE_QUEUE_CLOSED ||
	                lead->id == CAUSE_QUEUE_INACTIVE || lead->id == CAUSE_HEAD_OF_LINE ||
	                lead->id == CAUSE_CLUSTER_OVERCOMMITTED);
}

static double stranded_by_quota(struct arena *arena, const struct sizing *sizing)
{
	const struct lane *best = sizing->lanes.items;
	EACH_AT(lane, sizing->lanes)
		if (lane->peaceful.workers > best->peaceful.workers ||
		    (lane->peaceful.workers == best->peaceful.workers &&
		     !is_held_by_quota(lane->peaceful.beyond)))
			best = lane;
	double taken = quantity_real(resources_get(
		sized_demand(arena, best->specimen, best->peaceful.workers), sizing->resource));
	return is_held_by_quota(best->peaceful.beyond) ? GREATER(sizing->stranding.usable - taken, 0)
	                                               : 0;
}

static void note_gaps(struct arena *arena, gap_list *gaps, const struct diagnosis *diagnosis)
{
	for (size_t i = 0; diagnosis && i < diagnosis->unread.count; i++)
		if (diagnosis->verdict == VERDICT_UNKNOWN &&
		    !gaps_include(*gaps, &diagnosis->unread.items[i]))
			PUSH(arena, *gaps, diagnosis->unread.items[i]);
}

static void add_sizing(const struct question *question, struct world *world,
                       specimen_list specimens, struct capacity *capacity)
{
	struct arena *arena = question->arena;
	struct sizing sizing = {.lanes = find_lanes(arena, world, specimens, capacity->namespace)};
	struct task worker = worker_of(world, sizing.lanes);
	sizing.worker = pod_requests(arena, worker.shape->spec);
	sizing.resource = measure_of(sizing.worker);
	sizing.stranding = measure_stranding(arena, world, &worker, sizing.resource);
	search_lanes(question, world, sizing.lanes, sizing.stranding.slots);
	sizing.stranding.quota = stranded_by_quota(arena, &sizing);
	EACH_AT(lane, sizing.lanes)
		note_gaps(arena, &capacity->unread, lane->evicting.beyond);
	PUSH(arena, capacity->sizings, sizing);
}

static void size_plain_job(const struct question *question, const char *resource,
                           struct capacity *capacity)
{
	const char *namespace =
		text_or(capacity->namespace, text_or(question->snapshot->namespace, "default"));
	object_list jobs = plain_jobs(question, namespace, resource);
	struct world *world = open_with(question, jobs);
	specimen_list specimens = {0};
	EACH(job, jobs)
		if (has_working_controller(world, world_job_of(world, job)))
			PUSH(question->arena, specimens,
			     specimen_of(question->arena, world_job_of(world, job)));
	add_sizing(question, world, specimens, capacity);
	world_close(world);
}

static bool size_given_job(const struct question *question, struct world *world,
                           const struct object *job, struct capacity *capacity,
                           struct failure *failure)
{
	struct specimen *specimen = specimen_of(question->arena, world_job_of(world, job));
	if (!specimen) {
		fail(failure, "%s has no workers whose number could be changed",
		     object_title(question->arena, job));
		return fail_hint(failure, "diagnose -f says whether it would start as it is");
	}
	capacity->job = specimen->job_state->job;
	add_sizing(question, world, (specimen_list){.items = &specimen, .count = 1}, capacity);
	return true;
}

bool measure_capacity(const struct question *question, const struct object *job,
                      const char *namespace, struct capacity *capacity, struct failure *failure)
{
	*capacity = (struct capacity){.namespace = job ? job->namespace : namespace};
	struct world *world = open_with(question, question->premises.submitted);
	struct findings findings = {.arena = question->arena,
	                            .question = question,
	                            .world = world,
	                            .job_state =
	                                &(struct job_state){.namespace = text_or(namespace, "")}};
	struct idle idle = measure_idle(question->arena, world);
	was_read(&findings, &capacity->unread, KIND_NODE, true);
	was_read(&findings, &capacity->unread, KIND_POD, true);
	if (!capacity->unread.count)
		capacity->idle = idle;
	bool is_sized = !job || size_given_job(question, world, job, capacity, failure);
	world_close(world);
	/* With no GPUs, the first amount is cpu. */
	for (size_t i = 0; !job && i < GREATER(idle.gpu_kinds, 1); i++)
		size_plain_job(question, idle.amounts.items[i].resource, capacity);
	return is_sized;
}
