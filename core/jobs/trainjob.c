#include "core/jobs/trainjob.h"

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/jobs/list.h"

#define GROUP_ANNOTATION "scheduling.k8s.io/group-name"
#define KUEUE_LABEL "kueue.x-k8s.io/queue-name"
#define GROUP_LABEL "scheduling.x-k8s.io/pod-group"

/* clang-format off */
static const struct saved_fields saved_set_template = {
	BLANK_OTHERS, "", SAVED_PARTS({"metadata", &saved_step_metadata}, {"spec", &saved_steps})};

const struct saved_fields saved_runtime_spec = {
	BLANK_OTHERS, "",
	SAVED_PARTS({"template", &saved_set_template},
	      {"podGroupPolicy", SAVED(BLANK_OTHERS, "", {"*", BLANK_BUT("networkTopology")})},
	      {"mlPolicy", SAVED(BLANK_OTHERS, "",
	             {"*", BLANK_BUT("mpiImplementation sshAuthMountPath numProcPerNode envInjection")})})};

static const struct saved_fields saved_spec = {
	BLANK_OTHERS, "managedBy",
	SAVED_PARTS({"runtimeRef", BLANK_BUT("apiGroup kind name")},
	      {"labels", &saved_labels},
	      {"annotations", TREATED_AS(READ_ANNOTATIONS)},
	      {"trainer", SAVED(BLANK_OTHERS, "image numProcPerNode resourcesPerNode",
	                        {"env", BLANK_BUT("name valueFrom")},
	                        {"command args", TREATED_AS(COMMAND_WORDS)})},
	      {"initializer", SAVED(BLANK_OTHERS, "",
	             {"*", SAVED(DROP_OTHERS, "secretRef", {"env", BLANK_BUT("name valueFrom")})})},
	      {"podSpecOverrides", &saved_template_spec},
	      {"podTemplateOverrides", SAVED(BLANK_OTHERS, "targetJobs",
	             {"metadata", &saved_step_metadata}, {"spec", &saved_template_spec})},
	      {"runtimePatches", SAVED(BLANK_OTHERS, "manager time",
	             {"trainingRuntimeSpec", SAVED(BLANK_OTHERS, "", {"template", &saved_set_template})})})};
/* clang-format on */

static void decode(struct decoder *decoder, const struct node *root, struct job *job)
{
	const struct node *reference = node_find(root, "spec.runtimeRef");
	job->runtime = (struct runtime_reference){
		text_or(decode_text(decoder, reference, "apiGroup"), TRAINER_GROUP),
		text_or(decode_text(decoder, reference, "kind"), "ClusterTrainingRuntime"),
		text_or(decode_text(decoder, reference, "name"), "")};
	job->policy = (struct scheduling_policy){.pointer = "/group", .min_available = UNSET};
	job->node_count = decode_count(node_find(root, "spec.trainer.numNodes"), 0);
	job->lacks_launcher = true;
	decode_step_state(node_find(root, "status.jobsStatus"), "Complete", job);
}

static void mark_pods(struct decoder *decoder, struct job *job)
{
	role_list roles = {0};
	EACH(role, job->roles) {
		if (job->own_group == OWN_VOLCANO_GROUP)
			SPAN_APPEND(decoder->pool->arena, role.annotations,
			            (struct label){GROUP_ANNOTATION, job->meta.name});
		else
			SPAN_APPEND(decoder->pool->arena, role.labels,
			            (struct label){GROUP_LABEL, job->meta.name});
		PUSH(decoder->scratch, roles, role);
	}
	POOL_LIST(decoder->pool, job->roles, roles);
}

void decode_built_trainjob(struct decoder *decoder, const struct node *root, struct job *job)
{
	const struct node *mpi = node_find(root, "spec.mlPolicy.mpi");
	decode_steps(decoder, root, job);
	decode_job_policy(decoder, root, job);
	job->has_exclusive_placement |=
		node_get(node_find(root, "spec.template.metadata.annotations"), EXCLUSIVE_TOPOLOGY) != NULL;
	job->lacks_launcher = !mpi || !job_role(job, LAUNCHER_STEP);
	job->launcher_is_worker = node_boolean(node_get(mpi, "runLauncherAsNode"), false);
	job->slots_per_worker = decode_count(node_find(root, "given.numProcPerNode"), 1);
	if (!node_get(root, "group"))
		return;
	job->topology = decode_network_topology(decoder, node_get(root, "group"));
	job->own_group =
		node_find(root, "spec.podGroupPolicy.volcano") ? OWN_VOLCANO_GROUP : OWN_COSCHEDULING_GROUP;
	mark_pods(decoder, job);
}

static void adopt(struct job *job, const struct job *set)
{
	job->roles = set->roles;
	job->has_service = set->has_service;
	/* Before Kueue knew TrainJobs, it held the JobSet. */
	job->suspended |= set->suspended && label_value(set->meta.labels, KUEUE_LABEL);
	job->has_exclusive_placement = set->has_exclusive_placement;
	job->lacks_launcher = !job_role(job, LAUNCHER_STEP) || !job_role(job, NODE_STEP);
	job->state = job->state < JOB_SUCCEEDED ? GREATER(job->state, set->state) : job->state;
	EACH_AT(role, set->roles) {
		if (text_equal(label_value(role->annotations, GROUP_ANNOTATION), job->meta.name))
			job->own_group = OWN_VOLCANO_GROUP;
		else if (text_equal(label_value(role->labels, GROUP_LABEL), job->meta.name))
			job->own_group = OWN_COSCHEDULING_GROUP;
	}
	if (job->own_group != OWN_VOLCANO_GROUP)
		return;
	job->policy.queue = text_or(label_value(set->meta.annotations, QUEUE_ANNOTATION), NULL);
	EACH_AT(role, set->roles)
		job->policy.priority_class =
			text_or(role->spec->priority_class, job->policy.priority_class);
}

static count_change_list resize(struct arena *arena, const struct job *job, const struct role *role,
                                int64_t *fewer)
{
	count_change_list changes = {0};
	int64_t beside = job->node_count > role->replicas; /* the launcher, as a node */
	if (text_equal(role->name, NODE_STEP) && role->copies == 1)
		PUSH(arena, changes, (struct count_change){"/spec/trainer/numNodes", *fewer + beside});
	return changes;
}

static struct node *queue_patch(struct arena *arena, struct version release, const char *queue,
                                const char **pointer)
{
	if (!trainer_has(release, HAS_RUNTIME_PATCHES)) {
		*pointer = pointer_below(arena, "/spec/annotations", QUEUE_ANNOTATION);
		return node_new_string(arena, queue);
	}
	*pointer = "/spec/runtimePatches/-";
	return json_value(arena,
	                  "{\"manager\":\"volcano.sh/queue\",\"trainingRuntimeSpec\":{\"template\":"
	                  "{\"metadata\":{\"annotations\":{\"" QUEUE_ANNOTATION "\":%s}}}}}",
	                  json_quoted(arena, queue));
}

static const struct job_runtime runtime = {
	.build = build_trainjob,
	.adopt = adopt,
	.queue_patch = queue_patch,
	.reference = "/spec/runtimeRef",
	.patches = "/spec/runtimePatches",
	.blank_job =
		"{\"apiVersion\":\"" TRAINER_GROUP "/v1alpha1\",\"kind\":\"TrainJob\",\"metadata\":"
		"{\"name\":\"a\"},\"spec\":{\"trainer\":{\"image\":\"image:1\"}}}",
	.plain_runtime =
		"{\"spec\":{\"mlPolicy\":{\"torch\":{}},\"template\":{\"spec\":{\"" STEP_LIST "\":[{"
		"\"name\":\"node\",\"template\":{\"metadata\":{\"labels\":{\"" PURPOSE_LABEL "\":"
		"\"trainer\"}},\"spec\":{\"template\":{\"spec\":{\"containers\":[{\"name\":\"node\","
		"\"image\":\"image:1\"}]}}}}}]}}}}",
};

static const struct field_note notes[] = {
	{"", "A run of a training runtime, with its own image, command and size.",
     "The runtime decides what pods there are, so give lint both files.", NULL},
	{"spec.runtimeRef", "The runtime that the job's JobSet is built from.",
     "With no kind it means a ClusterTrainingRuntime, even if the namespace has a TrainingRuntime "
     "of that name.",
     "runtimeRef: {name: openmpi, kind: TrainingRuntime}"},
	{"trainer.numNodes", "How many pods train.",
     "With runLauncherAsNode the launcher is one of them, but at least one other is always made, "
     "so 1 gives two pods.",
     "numNodes: 4"},
	{"trainer.numProcPerNode", "The slots of each host for mpirun, or torchrun's processes.",
     "Left out, it follows the GPUs of a node.", "numProcPerNode: 8"},
	{"trainer.resourcesPerNode", "The resources of the container \"node\" in the trainer's step.",
     "A GPU needs a limit. Under MPI the trainer's step is the launcher, and the nodes get these "
     "only with runLauncherAsNode. Before v2.3 they replace the runtime's, and are not merged.",
     "resourcesPerNode:\n  limits: {nvidia.com/gpu: 8}"},
	{"trainer.image", "The image of the container \"node\" in the trainer's step.",
     "Under MPI that is the launcher alone. The nodes keep the runtime's image.", NULL},
	{"trainer.env", "Variables for the container \"node\".",
     "The webhook refuses those that Trainer sets, such as PET_NNODES.", NULL},
	{"spec.initializer", "Where the dataset and the model are fetched from, before training.",
     "The runtime needs a step of that name. The nodes are created once it has ended.", NULL},
	{"spec.runtimePatches", "Changes to the runtime's JobSet for this job alone.",
     "A patch can name only steps and containers that the runtime has, and cannot set env on the "
     "container \"node\".",
     NULL},
	{0},
};

#define AS_PATCH "from v2.2, put it in an item of spec.runtimePatches, under trainingRuntimeSpec"

static const struct counterpart counterparts[] = {
	{"podSpecOverrides", NULL, "v2.1 calls it podTemplateOverrides; " AS_PATCH},
	{"podTemplateOverrides", NULL, "only v2.1 has it; " AS_PATCH},
	{"labels", NULL, AS_PATCH ".template.metadata"},
	{"annotations", NULL, AS_PATCH ".template.metadata"},
	{0},
};

const struct job_type trainjob_type = {
	.kind =
		{
			.name = "TrainJob",
			RARE_JOB_KIND,
			.group = TRAINER_GROUP,
			.plural = "trainjobs",
			.versions = "v1alpha1",
			.aliases = "trainjob trainjobs",
			.saved = SAVED_STEPPED_JOB(&saved_spec),
		},
	JOB_OF_STEPS,
	.project = PROJECT_TRAINER,
	.manager = TRAINER_GROUP "/trainjob-controller",
	.refusal_event = "TrainJobResourcesCreationFailed JobCreationFailed",
	.group = GROUP_BY_RUNTIME,
	.child = &jobset_type,
	.child_suffix = "",
	.runtime = &runtime,
	.decode = decode,
	.paths.policy = "/group",
	.paths.deadline = "/spec/activeDeadlineSeconds",
	.paths.priority_field = "priorityClassName",
	.launch = {.launcher = LAUNCHER_STEP,
               .worker = NODE_STEP,
               .container = NODE_STEP,
               .slots = "/given/numProcPerNode",
               .launcher_as_worker = "runLauncherAsNode",
               .uses_ssh = true},
	.kueue = {.framework = TRAINER_GROUP "/trainjob",
              .releases = "0.14+",
              .unmanaged = "TrainJobs before its v0.14",
              .managed = "TrainJobs only from its v0.14",
              .advice = "upgrade Kueue"},
	.editing = {.resize = resize, .retries_when_touched = true},
	.notes = notes,
	.counterparts = counterparts,
};
