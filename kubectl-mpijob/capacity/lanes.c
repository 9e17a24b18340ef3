#include "kubectl-mpijob/capacity/lanes.h"

#include "core/base/text.h"
#include "core/objects/kueue_objects.h"
#include "rules/kueue/installation.h"
#include "rules/operator/installation.h"
#include "rules/volcano/session.h"

static count_change_list count_changes(struct arena *arena, const struct job *job,
                                       const struct role *role, int64_t count)
{
	const struct job_editing *editing = &job->type->editing;
	count_change_list changes = {0};
	if (editing->resize)
		return editing->resize(arena, job, role, &count);
	const char *const *fields =
		editing->count_field ? WORDS(editing->count_field) : WORDS("parallelism", "completions");
	for (; *fields; fields++)
		PUSH(arena, changes,
		     (struct count_change){.pointer = pointer_below(arena, role->pointer, *fields),
		                           .count = count});
	return changes;
}

static bool has_accelerator(struct arena *arena, const struct role *role)
{
	resources requests = pod_requests(arena, role->spec);
	EACH_AT(request, requests)
		if (resource_is_accelerator(request->name) && request->value > 0)
			return true;
	return false;
}

static int64_t likeness_to_a_worker(struct arena *arena, const struct job *job,
                                    const struct role *role)
{
	bool is_named_so = text_equal_ignoring_case(role->name, "worker");
	if (role_is_launcher(job, role) || !count_changes(arena, job, role, role->replicas).count)
		return -1;
	return ((int64_t)is_named_so << 41) + ((int64_t)has_accelerator(arena, role) << 40) +
	       role->replicas;
}

static int64_t unit_of(const struct role *role)
{
	int64_t slice = 1;
	if (role->partitions)
		return role->partitions->size;
	if (role->copies > 1)
		return role->replicas / role->copies;
	text_to_integer(label_value(role->annotations, KUEUE_SLICE_SIZE), &slice);
	return slice;
}

struct specimen *specimen_of(struct arena *arena, struct job_state *job_state)
{
	const struct role *worker = NULL;
	int64_t best = 0;
	EACH_AT(role, job_state->job->roles) {
		int64_t likeness = likeness_to_a_worker(arena, job_state->job, role);
		worker = likeness >= best ? role : worker;
		best = GREATER(best, likeness);
	}
	if (!worker)
		return NULL;
	struct specimen *specimen = NEW(arena, struct specimen);
	*specimen = (struct specimen){.job_state = job_state,
	                              .manifest = object_tree(arena, job_state->subject),
	                              .worker = worker,
	                              .unit = GREATER(unit_of(worker), 1)};
	return specimen;
}

static void set(struct arena *arena, edit_list *edits, const char *pointer, const char *key,
                const struct node *value)
{
	PUSH(arena, *edits,
	     (struct edit){.pointer = key ? pointer_below(arena, pointer, key) : pointer,
	                   .value = value});
}

/* The gang takes in every worker, or any number of them would be said to start. */
static void resize_gang(struct arena *arena, edit_list *edits, const struct specimen *specimen,
                        int64_t workers)
{
	const struct job *job = specimen->job_state->job;
	const struct role *role = specimen->worker;
	const struct scheduling_policy *policy = &job->policy;
	int64_t others = job_pod_count(job) - role->replicas;
	if (role->min_available != UNSET)
		set(arena, edits, role->pointer, "minAvailable", node_new_integer(arena, workers));
	if (role->partitions) {
		const char *partitions = pointer_below(arena, role->pointer, "partitionPolicy");
		set(arena, edits, partitions, "totalPartitions",
		    node_new_integer(arena, workers / specimen->unit));
		set(arena, edits, partitions, "minPartitions", NULL);
	}
	if (policy->min_available != UNSET && policy->pointer) {
		int64_t beside = policy->min_available - role->replicas;
		set(arena, edits, policy->pointer, "minAvailable",
		    node_new_integer(arena, workers + (beside < 0 ? others : LESSER(beside, others))));
	}
	if (policy->min_resources.items && policy->pointer)
		set(arena, edits, policy->pointer, "minResources", NULL);
}

struct node *sized_manifest(struct arena *arena, const struct lane *lane, int64_t workers)
{
	const struct specimen *specimen = lane->specimen;
	const struct job *job = specimen->job_state->job;
	edit_list edits = {0};
	EACH(edit, lane->routing)
		PUSH(arena, edits, edit);
	set(arena, &edits, "/metadata", "namespace", node_new_string(arena, lane->namespace));
	count_change_list changes = count_changes(arena, job, specimen->worker, workers);
	EACH(change, changes)
		set(arena, &edits, change.pointer, NULL, node_new_integer(arena, change.count));
	if (!job->type->runtime)
		resize_gang(arena, &edits, specimen, workers);
	struct node *root = node_copy(arena, specimen->manifest);
	apply_edits(arena, root, edits);
	return root;
}

resources sized_demand(struct arena *arena, const struct specimen *specimen, int64_t workers)
{
	resources total = {0};
	EACH_AT(role, specimen->job_state->job->roles) {
		int64_t pods = !workers ? 0 : role == specimen->worker ? workers : role->replicas;
		total = resources_add(arena, total,
		                      resources_times(arena, pod_requests(arena, role->spec), pods));
	}
	return total;
}

static bool makes_volcano_group(struct world *world, const struct specimen *specimen)
{
	enum gang_scheduler gang = gang_scheduler_of(world, specimen->job_state);
	return gang == GANG_VOLCANO ||
	       (gang == GANG_UNKNOWN && specimen->job_state->job->policy.pointer);
}

static bool reaches_volcano(struct world *world, const struct specimen *specimen)
{
	const char *scheduler = specimen->worker->spec->scheduler_name;
	return makes_volcano_group(world, specimen) ||
	       (scheduler && volcano_scheduler_named(world, scheduler));
}

static bool reaches_kueue(struct world *world, const struct specimen *specimen)
{
	const struct job *job = specimen->job_state->job;
	return kueue_can_manage(world->kueue->release, job) &&
	       kueue_integrates(world->kueue->config, job);
}

static const char *dotted(struct arena *arena, const char *pointer)
{
	char *path = arena_strdup(arena, pointer + 1);
	for (char *slash = path; (slash = strchr(slash, '/'));)
		*slash = '.';
	return path;
}

static void route_to_volcano(struct arena *arena, struct world *world, struct lane *lane)
{
	const struct job *job = lane->specimen->job_state->job;
	const struct node *name = node_new_string(arena, lane->queue->name);
	const char *pointer;
	if (job->type->runtime) {
		const struct node *patch = job->type->runtime->queue_patch(
			arena, controller_of(world, job)->release, name->text, &pointer);
		set(arena, &lane->routing, pointer, NULL, patch);
		lane->field = "the annotation " VOLCANO_QUEUE_ANNOTATION " of its runtime's template";
	} else if (makes_volcano_group(world, lane->specimen) && job->policy.pointer) {
		set(arena, &lane->routing, job->policy.pointer, "queue", name);
		lane->field = dotted(arena, lane->routing.items[0].pointer);
	} else {
		EACH_AT(role, job->roles)
			set(arena, &lane->routing,
			    arena_printf(arena, "%s/template/metadata/annotations", role->pointer),
			    VOLCANO_QUEUE_ANNOTATION, name);
		lane->field = "the annotation " VOLCANO_QUEUE_ANNOTATION " of each pod template";
	}
}

static const struct specimen *first_that(struct world *world, specimen_list specimens,
                                         bool (*reaches)(struct world *, const struct specimen *))
{
	EACH(specimen, specimens)
		if (reaches(world, specimen))
			return specimen;
	return NULL;
}

static void add_volcano_lanes(struct arena *arena, struct world *world,
                              const struct specimen *specimen, lane_list *lanes)
{
	const struct session *session = session_open(volcano_for_job(world, specimen->job_state));
	EACH(account, session->main->accounts) {
		const struct object *queue = &account->queue->meta;
		if (account->children.count || text_equal(queue->name, "root"))
			continue;
		struct lane lane = {
			.queue = queue, .namespace = specimen->job_state->namespace, .specimen = specimen};
		route_to_volcano(arena, world, &lane);
		PUSH(arena, *lanes, lane);
	}
}

static bool is_open_to_its_namespace(const struct snapshot *snapshot,
                                     const struct local_queue *queue)
{
	const struct object *shared =
		snapshot_find(snapshot, KIND_CLUSTER_QUEUE, NULL, queue->cluster_queue);
	return !shared || namespace_matches(snapshot, AS(cluster_queue, shared)->namespace_selector,
	                                    queue->meta.namespace) != ANSWER_NO;
}

static void add_kueue_lanes(struct arena *arena, const struct snapshot *snapshot,
                            const struct specimen *specimen, const char *namespace,
                            lane_list *lanes)
{
	EACH_OBJECT(local_queue, queue, snapshot, KIND_LOCAL_QUEUE) {
		if ((namespace && !text_equal(namespace, queue->meta.namespace)) ||
		    !is_open_to_its_namespace(snapshot, queue))
			continue;
		struct lane lane = {.queue = &queue->meta,
		                    .namespace = queue->meta.namespace,
		                    .specimen = specimen,
		                    .field = "the label " KUEUE_QUEUE_LABEL};
		set(arena, &lane.routing, "/metadata/labels", KUEUE_QUEUE_LABEL,
		    node_new_string(arena, queue->meta.name));
		PUSH(arena, *lanes, lane);
	}
}

lane_list find_lanes(struct arena *arena, struct world *world, specimen_list specimens,
                     const char *namespace)
{
	lane_list lanes = {0};
	const struct specimen *for_kueue = first_that(world, specimens, reaches_kueue),
						  *for_volcano = first_that(world, specimens, reaches_volcano);
	if (for_kueue)
		add_kueue_lanes(arena, world->snapshot, for_kueue, namespace, &lanes);
	if (for_volcano)
		add_volcano_lanes(arena, world, for_volcano, &lanes);
	if (!lanes.count)
		PUSH(arena, lanes,
		     (struct lane){.namespace = specimens.items[0]->job_state->namespace,
		                   .specimen = specimens.items[0]});
	return lanes;
}
