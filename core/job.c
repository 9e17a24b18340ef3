#include "core/job.h"

#include "core/text.h"

typedef LIST(struct role) role_list;

/* Counts are 32 bits in every API; clamping keeps their sums and products from overflowing. */
static int64_t decode_count(const struct node *node, int64_t otherwise)
{
	if (!node_is(node, NODE_INT))
		return otherwise;
	return GREATER(-INT32_MAX, LESSER(node->integer, INT32_MAX));
}

static struct role decode_role(struct decoder *decoder, const struct node *node, const char *name,
                               const char *pointer, int64_t replicas)
{
	const struct node *template = node_get(node, "template");
	return (struct role){
		.name = pool_text(decoder->pool, name),
		.pointer = pool_text(decoder->pool, pointer),
		.spec = decode_pod_spec(decoder, node_get(template, "spec")),
		.labels = decode_labels(decoder, node_find(template, "metadata.labels")),
		.annotations = decode_annotations(decoder, node_find(template, "metadata.annotations")),
		.depends_on = decode_strings(decoder, node_find(node, "dependsOn.name")),
		.replicas = GREATER(replicas, 0),
		.min_available = decode_count(node_get(node, "minAvailable"), UNSET),
		.needs_any_dependency = text_equal(node_text(node, "dependsOn.iteration"), "any"),
	};
}

role_span decode_listed_roles(struct decoder *decoder, const struct node *root, const char *field,
                              const char *count_field, int64_t default_count)
{
	role_list found = {0};
	const struct node *list = node_get(node_get(root, "spec"), field);
	EACH_CHILD(item, node_is(list, NODE_LIST) ? list : NULL) {
		const char *unnamed = arena_printf(decoder->scratch, "default%zu", found.count);
		const char *pointer = arena_printf(decoder->scratch, "/spec/%s/%zu", field, found.count);
		PUSH(decoder->scratch, found,
		     decode_role(decoder, item, text_or(node_text(item, "name"), unnamed), pointer,
		                 decode_count(node_get(item, count_field), default_count)));
	}
	role_span roles;
	POOL_LIST(decoder->pool, roles, found);
	return roles;
}

static void decode_replica_specs(struct decoder *decoder, const struct node *spec, struct job *job)
{
	static const char *const names[] = {"Launcher", "Master", "Chief", "PS", "Worker", "Evaluator"};
	const char *field = job->meta.kind == KIND_MPIJOB  ? "mpiReplicaSpecs"
	                    : job->meta.kind == KIND_TFJOB ? "tfReplicaSpecs"
	                                                   : "pytorchReplicaSpecs";
	role_list found = {0};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EACH_CHILD(member, node_get(spec, field)) {
			/* MPIJob roles are case-sensitive; training-operator mends the case of the others. */
			bool named = job_is_mpi(job) ? text_equal(member->key, names[i]) &&
			                                   text_among(names[i], "Launcher Worker")
			                             : text_equal_ignoring_case(member->key, names[i]);
			if (!named || member->type != NODE_MAP)
				continue;
			int64_t otherwise = job_is_mpi(job) && text_equal(names[i], "Worker") ? 0 : 1;
			PUSH(decoder->scratch, found,
			     decode_role(decoder, member, names[i],
			                 arena_printf(decoder->scratch, "/spec/%s/%s", field, member->key),
			                 decode_count(node_get(member, "replicas"), otherwise)));
			break;
		}
	}
	POOL_LIST(decoder->pool, job->roles, found);
}

static struct scheduling_policy decode_policy(struct decoder *decoder, const struct node *node,
                                              const char *pointer, const char *priority_field)
{
	struct scheduling_policy policy = {
		.pointer = pointer,
		.min_available = decode_count(node_get(node, "minAvailable"), UNSET),
		.queue = text_or(decode_text(decoder, node, "queue"), NULL),
		.priority_class = text_or(decode_text(decoder, node, priority_field), NULL),
		.min_resources = decode_resources(decoder, node_get(node, "minResources")),
	};
	policy.is_set = policy.min_available != UNSET || policy.queue || policy.priority_class ||
	                policy.min_resources.items;
	return policy;
}

static void decode_conditions(struct job *job, const char *succeeded)
{
	const struct condition *failed = object_is(&job->meta, "Failed");
	if (object_is(&job->meta, succeeded)) {
		job->state = JOB_SUCCEEDED;
	} else if (failed) {
		job->state = JOB_FAILED;
		job->state_reason = failed->reason;
		job->state_message = failed->message;
	} else if (object_is(&job->meta, "Running")) {
		job->state = JOB_RUNNING;
	} else if (job->meta.conditions.count) {
		job->state = JOB_SEEN;
	}
}

static void decode_kubeflow_job(struct decoder *decoder, const struct node *spec, struct job *job)
{
	bool is_v2 = text_starts(api_version_suffix(job->meta.api_version), "v2");
	job->api = job->meta.kind != KIND_MPIJOB ? JOB_TRAINING : is_v2 ? JOB_MPI_V2 : JOB_MPI_V1;
	decode_replica_specs(decoder, spec, job);
	job->policy = decode_policy(decoder, node_find(spec, "runPolicy.schedulingPolicy"),
	                            "/spec/runPolicy/schedulingPolicy", "priorityClass");
	job->managed_by = decode_text(decoder, spec, "runPolicy.managedBy");
	job->suspended = node_boolean(node_find(spec, "runPolicy.suspend"), false);
	job->slots_per_worker = decode_count(node_get(spec, "slotsPerWorker"), 1);
	/* Any value but AtStartup, a misspelt one included, makes the launcher wait. */
	const char *creation = text_or(node_text(spec, "launcherCreationPolicy"), "AtStartup");
	job->launcher_waits_for_workers = !text_equal(creation, "AtStartup");
	job->launcher_is_worker = node_boolean(node_get(spec, "runLauncherAsWorker"), false);
	decode_conditions(job, "Succeeded");
}

static void decode_volcano_job(struct decoder *decoder, const struct node *root, struct job *job)
{
	const struct node *spec = node_get(root, "spec"), *state = node_find(root, "status.state");
	job->api = JOB_VOLCANO;
	job->roles = decode_listed_roles(decoder, root, "tasks", "replicas", 0);
	job->policy = decode_policy(decoder, spec, "/spec", "priorityClassName");
	job->scheduler_name = decode_text(decoder, spec, "schedulerName");
	job->has_network_topology = node_get(spec, "networkTopology");
	EACH_CHILD(volume, node_get(spec, "volumes"))
		if (!text_empty(node_text(volume, "volumeClaimName")))
			SPAN_APPEND(decoder->pool->arena, job->claims,
			            decode_text(decoder, volume, "volumeClaimName"));
	job->phase = decode_text(decoder, state, "phase");
	job->state_reason = text_or(decode_text(decoder, state, "reason"), job->phase);
	job->state_message = decode_text(decoder, state, "message");
	job->suspended = text_among(job->phase, "Aborting Aborted");
	if (text_among(job->phase, "Completing Completed"))
		job->state = JOB_SUCCEEDED;
	else if (text_among(job->phase, "Failed Terminating Terminated"))
		job->state = JOB_FAILED;
	else if (!text_empty(job->phase))
		job->state = text_equal(job->phase, "Running") ? JOB_RUNNING : JOB_SEEN;
}

static void decode_batch_job(struct decoder *decoder, const struct node *root, struct job *job)
{
	const struct node *spec = node_get(root, "spec");
	int64_t parallelism = decode_count(node_get(spec, "parallelism"), 1);
	int64_t completions = decode_count(node_get(spec, "completions"), INT32_MAX);
	int64_t left = completions - decode_count(node_find(root, "status.succeeded"), 0);
	struct role role = decode_role(decoder, spec, "main", "/spec", LESSER(parallelism, left));
	job->api = JOB_BATCH;
	job->roles = (role_span){pool_bytes(decoder->pool, &role, sizeof(role)), 1};
	job->policy = decode_policy(decoder, NULL, "/spec", "");
	job->managed_by = decode_text(decoder, spec, "managedBy");
	job->suspended = node_boolean(node_get(spec, "suspend"), false);
	decode_conditions(job, "Complete");
	if (job->state == JOB_NEW && node_find(root, "status.startTime"))
		job->state = JOB_SEEN;
}

void decode_job(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct job *job = (struct job *)object;
	if (object->kind == KIND_VOLCANO_JOB)
		decode_volcano_job(decoder, node, job);
	else if (object->kind == KIND_BATCH_JOB)
		decode_batch_job(decoder, node, job);
	else
		decode_kubeflow_job(decoder, node_get(node, "spec"), job);
}

bool job_is_mpi(const struct job *job)
{
	return job->meta.kind == KIND_MPIJOB;
}

const struct role *job_role(const struct job *job, const char *name)
{
	EACH_AT(role, job->roles)
		if (text_equal(role->name, name))
			return role;
	return NULL;
}

int64_t job_pod_count(const struct job *job)
{
	int64_t count = 0;
	EACH_AT(role, job->roles)
		count += role->replicas;
	return count;
}

int64_t role_minimum(const struct role *role)
{
	return role->min_available == UNSET ? role->replicas : role->min_available;
}
