#include "core/jobs/job.h"

#include "core/base/text.h"

typedef LIST(struct role) role_list;

static const struct replica_layout layouts[KIND_COUNT] = {
	[KIND_MPIJOB] = {.field = "mpiReplicaSpecs",
                     .roles = "Launcher Worker",
                     .single_role = "Launcher"},
	[KIND_PYTORCHJOB] = {.field = "pytorchReplicaSpecs",
                         .roles = "Master Worker",
                         .single_role = "Master",
                         .retries_by_default = true,
                         .container = "pytorch",
                         .port_name = "pytorchjob-port",
                         .port = 23456,
                         .mends_case = true},
	[KIND_TFJOB] = {.field = "tfReplicaSpecs",
                    .roles = "Chief Master PS Worker Evaluator",
                    .container = "tensorflow",
                    .port_name = "tfjob-port",
                    .port = 2222,
                    .mends_case = true,
                    .takes_any_role = true},
};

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

static int64_t added_port(const struct replica_layout *layout, const struct node *replica)
{
	EACH_CHILD(container, node_find(replica, "template.spec.containers"))
		if (text_equal(node_text(container, "name"), layout->container))
			EACH_CHILD(port, node_get(container, "ports"))
				if (text_equal(node_text(port, "name"), layout->port_name))
					return 0;
	return layout->port;
}

static struct role decode_replica(struct decoder *decoder, const struct job *job,
                                  const struct node *replica, const char *name)
{
	int64_t otherwise = job_is_mpi(job) && text_equal(name, "Worker") ? 0 : 1;
	const char *specs = pointer_below(decoder->scratch, "/spec", job_layout(job)->field);
	struct role role =
		decode_role(decoder, replica, name, pointer_below(decoder->scratch, specs, replica->key),
	                decode_count(node_get(replica, "replicas"), otherwise));
	role.added_port = added_port(job_layout(job), replica);
	return role;
}

static const struct node *replica_named(const struct replica_layout *layout,
                                        const struct node *specs, const char *name)
{
	const struct node *replica = node_get(specs, name);
	EACH_CHILD(member, layout->mends_case ? specs : NULL)
		if (!replica && text_equal_ignoring_case(member->key, name))
			replica = member;
	return node_is(replica, NODE_MAP) ? replica : NULL;
}

static void decode_replica_specs(struct decoder *decoder, const struct node *spec, struct job *job)
{
	const struct replica_layout *layout = job_layout(job);
	const struct node *specs = node_get(spec, layout->field);
	string_list names = text_split(decoder->scratch, layout->roles, " ");
	role_list found = {0};
	EACH(name, names) {
		const struct node *replica = replica_named(layout, specs, name);
		if (replica)
			PUSH(decoder->scratch, found, decode_replica(decoder, job, replica, name));
	}
	EACH_CHILD(member, layout->takes_any_role && node_is(specs, NODE_MAP) ? specs : NULL) {
		bool is_known = false;
		EACH(name, names)
			is_known |= text_equal_ignoring_case(member->key, name);
		if (is_known || member->type != NODE_MAP)
			continue;
		PUSH(decoder->scratch, found, decode_replica(decoder, job, member, member->key));
		job->extra_roles++;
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
	job->count_varies = node_find(spec, "elasticPolicy.metrics");
	job->has_service = job->api != JOB_MPI_V1;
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
	EACH_CHILD(plugin, node_get(spec, "plugins"))
		job->has_service |= text_among(plugin->key, "svc mpi tensorflow pytorch ray");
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
	job->count_varies = left < completions;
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

const struct replica_layout *job_layout(const struct job *job)
{
	return layouts[job->meta.kind].field ? &layouts[job->meta.kind] : NULL;
}

role_span job_known_roles(const struct job *job)
{
	return (role_span){job->roles.items, job->roles.count - job->extra_roles};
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

const char *role_place(struct arena *arena, const struct job *job, const struct role *role)
{
	return job->api == JOB_VOLCANO ? arena_printf(arena, "task \"%s\"", role->name)
	       : job->api == JOB_BATCH ? "the pod template"
	                               : role->name;
}

const char *role_default_restart_policy(const struct job *job, const struct role *role)
{
	bool retries = layouts[job->meta.kind].retries_by_default ||
	               (job->api == JOB_MPI_V2 && text_equal(role->name, "Launcher"));
	return retries ? "OnFailure" : "Never";
}

int64_t role_minimum(const struct role *role)
{
	return role->min_available == UNSET ? role->replicas : role->min_available;
}
