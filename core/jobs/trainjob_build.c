#include "core/base/text.h"
#include "core/jobs/trainjob.h"

enum { TORCH_PORT = 29500 };

struct builder {
	struct tracing *tracing;
	struct arena *arena;
	struct version release;
	struct node *root, *spec, *steps;
	const struct node *trainer, *policy; /* the job's, and the runtime's mlPolicy */
	resources reserved;                  /* by the PodGroup */
	int64_t members;
};

bool trainer_has(struct version release, enum trainer_switch which)
{
	static const char *const releases_with[] = {
		[MERGES_RESOURCES] = "2.3+",       [SIZES_NODES_BESIDE_MPI] = "2.1+",
		[SLOTS_FOLLOW_GPUS] = "2.1+",      [HAS_RUNTIME_PATCHES] = "2.2+",
		[RESERVES_MPI_VARIABLES] = "2.3+", [WANTS_INITIALIZER_MOUNT] = "2.3+",
		[CHECKS_PATCH_MANAGER] = "2.3+",   [REFUSES_TUNING_OVERRIDES] = "2.3+",
		[KEY_IS_FOR_GROUP] = "2.3+",
	};
	return version_within(release_nearest(PROJECT_TRAINER, release), releases_with[which]);
}

const char *step_purpose(const struct node *step)
{
	return node_string(node_get(node_find(step, "template.metadata.labels"), PURPOSE_LABEL));
}

const struct node *step_for(const struct node *steps, const char *purpose)
{
	EACH_CHILD(step, steps)
		if (text_equal(step_purpose(step), purpose))
			return step;
	return NULL;
}

const struct node *step_container(const struct node *step, const char *name)
{
	return node_item_with(node_find(step, STEP_POD ".containers"), "name", name);
}

/* What a patch names and the runtime lacks is refused, or has nothing to run. */
static void patch_template(struct builder *builder, const char *name, const struct node *patch)
{
	struct node *step = (struct node *)node_item_with(builder->steps, "name", name);
	if (!step)
		return;
	struct node *template = traced_map(builder->tracing, step, "template.spec.template");
	traced_merge(builder->tracing, template, "metadata", node_get(patch, "metadata"));
	traced_merge(builder->tracing, template, "spec", node_get(patch, "spec"));
}

static void apply_runtime_patch(struct builder *builder, const struct node *template)
{
	struct tracing *tracing = builder->tracing;
	traced_merge(tracing, traced_map(tracing, builder->spec, "template"), "metadata",
	             node_get(template, "metadata"));
	EACH_CHILD(patch, node_find(template, "spec." STEP_LIST)) {
		const struct node *step = node_item_with(builder->steps, "name", node_text(patch, "name"));
		traced_merge(tracing, (struct node *)step, "template", node_get(patch, "template"));
	}
}

/* Each minor release up to v2.2 has another field for them. */
static void apply_patches(struct builder *builder, const struct node *spec)
{
	struct tracing *tracing = builder->tracing;
	struct node *metadata = traced_map(tracing, builder->spec, "template.metadata");
	traced_merge(tracing, metadata, "labels", node_get(spec, "labels"));
	traced_merge(tracing, metadata, "annotations", node_get(spec, "annotations"));
	EACH_CHILD(override, node_get(spec, "podSpecOverrides")) {
		struct node *patch = node_new(builder->arena, NODE_MAP);
		node_set(node_add(patch, "spec", traced_copy(tracing, override)), "targetJobs", NULL);
		EACH_CHILD(target, node_get(override, "targetJobs"))
			patch_template(builder, node_text(target, "name"), patch);
	}
	EACH_CHILD(override, node_get(spec, "podTemplateOverrides"))
		EACH_CHILD(target, node_get(override, "targetJobs"))
			patch_template(builder, node_text(target, "name"), override);
	EACH_CHILD(patch, node_get(spec, "runtimePatches"))
		apply_runtime_patch(builder, node_find(patch, "trainingRuntimeSpec.template"));
}

static bool launcher_is_node(const struct builder *builder)
{
	return node_boolean(node_find(builder->policy, "mpi.runLauncherAsNode"), false);
}

/* Under the MPI policy a job's numNodes counts the nodes, and the runtime's the launchers. */
static int64_t set_width(struct builder *builder, struct node *step)
{
	const struct node *asked = node_get(builder->trainer, "numNodes");
	const struct node *source = node_find(step, "template.spec.parallelism");
	bool is_trainer = text_equal(step_purpose(step), "trainer");
	bool takes_count = node_get(builder->policy, "mpi")
	                       ? text_equal(node_text(step, "name"), NODE_STEP)
	                       : is_trainer;
	if (is_trainer && builder->policy)
		source = node_get(builder->policy, "numNodes");
	int64_t width = GREATER(decode_count(source, 1), 1);
	if (asked && takes_count) {
		source = asked;
		width = decode_count(asked, 1);
		width = launcher_is_node(builder) ? GREATER(width - 1, 1) : width;
	}
	struct node *spec = traced_map(builder->tracing, step, "template.spec");
	node_set(spec, "parallelism",
	         traced_from(builder->tracing, node_new_integer(builder->arena, width), source));
	node_set(spec, "completions",
	         traced_from(builder->tracing, node_new_integer(builder->arena, width), source));
	if (text_among(step_purpose(step), "trainer dataset-initializer model-initializer"))
		node_set(step, "replicas", NULL);
	return width;
}

static void add_variables(struct builder *builder, struct node *container, const struct node *env)
{
	EACH_CHILD(variable, env)
		traced_upsert(builder->tracing, container, "env", traced_copy(builder->tracing, variable));
}

static void fill_trainer(struct builder *builder, struct node *step)
{
	struct node *container = (struct node *)step_container(step, NODE_STEP);
	const struct node *trainer = builder->trainer, *amounts = node_get(trainer, "resourcesPerNode");
	bool is_trainer = text_equal(step_purpose(step), "trainer");
	bool is_beside = launcher_is_node(builder) && text_equal(node_text(step, "name"), NODE_STEP) &&
	                 trainer_has(builder->release, SIZES_NODES_BESIDE_MPI);
	if (!container || !(is_trainer || is_beside))
		return;
	EACH_CHILD(member, is_trainer ? trainer : NULL)
		if (text_among(member->key, "image command args") && member->type != NODE_NULL)
			traced_set(builder->tracing, container, member->key, member);
	add_variables(builder, container, node_get(trainer, "env"));
	if (trainer_has(builder->release, MERGES_RESOURCES))
		traced_merge(builder->tracing, container, "resources",
		             builder->policy || is_beside ? amounts : NULL);
	else if (node_get(amounts, "limits") || node_get(amounts, "requests"))
		traced_set(builder->tracing, container, "resources", amounts);
	if (is_trainer && trainer && node_get(builder->policy, "torch")) {
		struct node *port = node_new(builder->arena, NODE_MAP);
		node_add(port, "containerPort", node_new_integer(builder->arena, TORCH_PORT));
		if (!node_get(container, "ports"))
			traced_upsert(builder->tracing, container, "ports", port);
	}
}

static void fill_initializer(struct builder *builder, struct node *step)
{
	const char *purpose = step_purpose(step);
	if (text_among(purpose, "dataset-initializer model-initializer"))
		add_variables(builder, (struct node *)step_container(step, purpose),
		              node_find(builder->spec, text_starts(purpose, "dataset")
		                                           ? "initializer.dataset.env"
		                                           : "initializer.model.env"));
}

static void add_volume(struct builder *builder, struct node *step, const char *name)
{
	struct node *volume = node_new(builder->arena, NODE_MAP);
	node_add_text(builder->arena, volume, "name", name);
	node_add(volume, "emptyDir", node_new(builder->arena, NODE_MAP));
	traced_upsert(builder->tracing, (struct node *)node_find(step, STEP_POD), "volumes", volume);
}

/* Only their names matter here, for the mounts that the runtime itself writes. */
static void add_mpi_volumes(struct builder *builder, struct node *step)
{
	const char *name = node_text(step, "name");
	if (text_among(name, NODE_STEP " " LAUNCHER_STEP))
		add_volume(builder, step, "mpi-ssh-auth");
	if (text_equal(name, LAUNCHER_STEP))
		add_volume(builder, step, "mpi-hostfile");
}

/* The group counts requests as they are written: a limit does not stand in for one. */
static void reserve(struct builder *builder, const struct node *step, int64_t width)
{
	struct pool pool = {.arena = builder->arena};
	const struct node *written = node_find(step, STEP_POD);
	if (!written || !node_get(builder->spec, "podGroupPolicy"))
		return;
	struct node *pod = node_copy(builder->arena, written);
	EACH_CHILD(list, pod)
		EACH_CHILD(container, text_among(list->key, "containers initContainers") ? list : NULL)
			if (node_find(container, "resources.limits"))
				node_remove((struct node *)node_find(container, "resources.limits"));
	resources each = pod_requests(
		builder->arena, decode_pod_spec(&(struct decoder){&pool, builder->arena, false}, pod));
	builder->reserved = resources_add(builder->arena, builder->reserved,
	                                  resources_times(builder->arena, each, width));
}

static void build_step(struct builder *builder, struct node *step)
{
	int64_t width = set_width(builder, step);
	bool merges = trainer_has(builder->release, MERGES_RESOURCES);
	builder->members += width;
	if (!merges)
		reserve(builder, step, width);
	fill_trainer(builder, step);
	fill_initializer(builder, step);
	if (merges)
		reserve(builder, step, width);
	if (node_get(builder->policy, "mpi"))
		add_mpi_volumes(builder, step);
}

static void add_group(struct builder *builder)
{
	struct tracing *tracing = builder->tracing;
	const struct node *policy = node_get(builder->spec, "podGroupPolicy");
	const struct node *volcano = node_get(policy, "volcano");
	if (!volcano && !node_get(policy, "coscheduling"))
		return;
	struct node *group = node_new(builder->arena, NODE_MAP);
	node_set(builder->root, "group", traced_from(tracing, group, policy));
	node_add(group, "minAvailable", node_new_integer(builder->arena, builder->members));
	if (!volcano)
		return;
	traced_set(
		tracing, group, "queue",
		node_get(node_find(builder->spec, "template.metadata.annotations"), QUEUE_ANNOTATION));
	traced_set(tracing, group, "networkTopology", node_get(volcano, "networkTopology"));
	EACH_CHILD(step, builder->steps)
		traced_set(tracing, group, "priorityClassName",
		           node_find(step, STEP_POD ".priorityClassName"));
}

/* Any resource with "gpu" in its name counts. */
static const struct node *gpu_amount(const struct builder *builder)
{
	const struct node *amounts = node_get(builder->trainer, "resourcesPerNode");
	EACH_CHILD(step, builder->steps)
		if (!amounts && (text_equal(node_text(step, "name"), NODE_STEP) ||
		                 text_equal(step_purpose(step), "trainer")))
			amounts = node_get(step_container(step, NODE_STEP), "resources");
	EACH_CHILD(side, amounts)
		EACH_CHILD(amount, text_among(side->key, "requests limits") ? side : NULL)
			if (text_contains(amount->key, "gpu"))
				return amount;
	return NULL;
}

static void add_given_counts(struct builder *builder)
{
	struct tracing *tracing = builder->tracing;
	const struct node *mpi = node_get(builder->policy, "mpi");
	const struct node *torch = node_get(builder->policy, "torch");
	const struct node *own = node_get(builder->trainer, "numProcPerNode"), *gpus;
	const struct node *preset = node_get(mpi ? mpi : torch, "numProcPerNode");
	struct node *given = node_new(builder->arena, NODE_MAP);
	quantity count;
	node_set(builder->root, "given", given);
	if (!mpi && !(torch && builder->trainer))
		return;
	traced_set(tracing, given, "numProcPerNode", own ? own : preset);
	if (torch)
		traced_set(tracing, given, "numNodes",
		           node_find(step_for(builder->steps, "trainer"), "template.spec.parallelism"));
	gpus = gpu_amount(builder);
	if (mpi && !own && decode_count(preset, 1) == 1 &&
	    trainer_has(builder->release, SLOTS_FOLLOW_GPUS) && quantity_of_node(gpus, &count) &&
	    count > QUANTITY_ONE) {
		int64_t slots = (int64_t)LESSER(count / QUANTITY_ONE, INT32_MAX);
		node_set(given, "numProcPerNode",
		         traced_from(tracing, node_new_integer(builder->arena, slots), gpus));
	}
}

void build_trainjob(struct built_job *built, const struct node *root, const struct node *runtime,
                    struct version release)
{
	struct tracing *tracing = &built->tracing;
	struct builder builder = {.tracing = tracing, .arena = tracing->arena, .release = release};
	const struct node *template = node_find(runtime, "spec.template");
	builder.root = traced_copy(tracing, root);
	builder.spec = traced_map(tracing, builder.root, "spec");
	node_set(builder.root, "group", NULL);
	EACH_CHILD(member, node_get(template, "spec"))
		if (member->key && !text_among(member->key, "suspend managedBy"))
			traced_set(tracing, builder.spec, member->key, member);
	traced_set(tracing, traced_map(tracing, builder.spec, "template"), "metadata",
	           node_get(template, "metadata"));
	traced_set(tracing, builder.spec, "mlPolicy", node_find(runtime, "spec.mlPolicy"));
	traced_set(tracing, builder.spec, "podGroupPolicy", node_find(runtime, "spec.podGroupPolicy"));
	builder.steps = (struct node *)node_get(builder.spec, STEP_LIST);
	builder.trainer = node_get(builder.spec, "trainer");
	builder.policy = node_get(builder.spec, "mlPolicy");
	builder.reserved = (resources){NEW(builder.arena, struct amount), 0};
	apply_patches(&builder, node_get(root, "spec"));
	EACH_CHILD(step, builder.steps)
		if (step->type == NODE_MAP)
			build_step(&builder, (struct node *)step);
	add_group(&builder);
	add_given_counts(&builder);

	struct pool pool = {.arena = builder.arena};
	built->root = builder.root;
	decode_built_trainjob(&(struct decoder){&pool, builder.arena, false}, built->root, built->job);
	if (built->job->own_group)
		built->job->policy.min_resources = builder.reserved;
}
