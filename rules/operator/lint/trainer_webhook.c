/* What Trainer's webhooks refuse in a runtime, in a job, and in the two together. */

#include <inttypes.h>

#include "core/base/text.h"
#include "core/jobs/trainjob.h"
#include "core/objects/runtimes.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/lint/step_examples.h"
#include "rules/review/references.h"

#define CLUSTER_TORCH EXAMPLE_TORCH_RUNTIME("ClusterTrainingRuntime")
#define STEP_WITH(container) \
	EXAMPLE_RUNTIME("ClusterTrainingRuntime", "  mlPolicy: {torch: {}}\n") \
	EXAMPLE_STEP("node", "", EXAMPLE_TRAINER_LABEL, "", container)

static const struct rule wrong_runtime_reference = {
	.id = "wrong-runtime-reference",
	.severity = SEVERITY_WARNING,
	.stage = AT_WEBHOOK,
	.summary = "runtimeRef misses the runtime that it seems to mean",
	.why = "With no kind, runtimeRef means a ClusterTrainingRuntime. A TrainingRuntime is found "
		   "only in the job's own namespace. The webhook refuses a job whose runtime does not "
		   "exist. A kind or a group that Trainer does not have is an error.",
	.bad = EXAMPLE_TORCH_RUNTIME("TrainingRuntime") EXAMPLE_TRAINJOB("", ""),
	.good =
		EXAMPLE_TORCH_RUNTIME("TrainingRuntime") EXAMPLE_TRAINJOB(", kind: TrainingRuntime", ""),
};

static const struct rule bad_runtime_step = {
	.id = "bad-runtime-step",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a labelled step of a runtime has the wrong container or several replicas",
	.why = "The step that is labelled as the trainer needs a container called \"node\", and an "
		   "initializer's step one that is called as its label says. Each has one replica; the "
		   "number of pods comes from numNodes.",
	.bad = STEP_WITH("trainer"),
	.good = STEP_WITH("node"),
};

static const struct rule not_in_runtime = {
	.id = "not-in-runtime",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a TrainJob needs a step or a container that its runtime does not have",
	.why = "An initializer needs a step and a container of its name, which from v2.3 must mount a "
		   "volume called \"initializer\". A patch can change steps and containers, and cannot add "
		   "any. With runLauncherAsNode, several nodes need the steps \"launcher\" and \"node\".",
	.bad = CLUSTER_TORCH EXAMPLE_TRAINJOB("",
                                          "  initializer: {dataset: {storageUri: \"hf://a/b\"}}\n"),
	.good = CLUSTER_TORCH EXAMPLE_TRAINJOB("", ""),
};

static const struct rule bad_trainer_setting = {
	.id = "bad-trainer-setting",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a TrainJob sets what Trainer keeps for itself, or gives a value that it refuses",
	.why = "Trainer sets torchrun's PET_ variables, XGBoost's DMLC_ ones and four of Open MPI's, "
		   "and refuses a job that has them; Open MPI's only from v2.3. A patch cannot set "
		   "variables on the containers that the job has fields for. \"tune run\" works only with "
		   "the stock torchtune runtimes, and on several nodes only for the largest model.",
	.bad = CLUSTER_TORCH EXAMPLE_TRAINJOB("",
                                          "  trainer: {env: [{name: PET_NNODES, value: \"2\"}]}\n"),
	.good = CLUSTER_TORCH EXAMPLE_TRAINJOB("", "  trainer: {numNodes: 2}\n"),
};

rule_set trainer_webhook_rules = {&wrong_runtime_reference, &bad_runtime_step, &not_in_runtime,
                                  &bad_trainer_setting, NULL};

static bool has(const struct review *review, enum trainer_switch which)
{
	return trainer_has(review_release(review, PROJECT_TRAINER), which);
}

void check_runtime(struct review *review)
{
	EACH_CHILD(step, node_find(review->root, "spec.template.spec." STEP_LIST)) {
		const char *purpose = step_purpose(step);
		const char *wanted = text_equal(purpose, "trainer") ? NODE_STEP : purpose;
		const struct node *replicas = node_get(step, "replicas");
		const struct node *containers = node_nearest(step, STEP_POD ".containers");
		if (!text_among(purpose, "trainer dataset-initializer model-initializer") ||
		    !node_is_sound(step))
			continue;
		if (node_integer(replicas, 1) != 1) {
			report(review, &bad_runtime_step, replicas, "the %s step must have 1 replica", purpose);
			hint(review, "remove replicas; numNodes sets the number of pods");
		}
		if (step_container(step, wanted) || containers->flags & NODE_OPEN)
			continue;
		const struct node *name = node_get(node_item(containers, 0), "name");
		report(review, &bad_runtime_step, name ? name : containers,
		       "the %s step has no container called \"%s\"", purpose, wanted);
		hint(review, "give its main container the name \"%s\"", wanted);
	}
}

static void check_reference_kind(struct review *review, const struct node *reference)
{
	const struct runtime_reference *asked = &review->job->runtime;
	bool is_group = !text_equal(asked->group, TRAINER_GROUP);
	report(review, &wrong_runtime_reference, node_get(reference, is_group ? "apiGroup" : "kind"),
	       "Trainer has no runtime of the kind %s in %s", asked->kind, asked->group)
		->severity = SEVERITY_ERROR;
	hint(review, "use %s", is_group ? TRAINER_GROUP : "ClusterTrainingRuntime or TrainingRuntime");
}

static void check_runtime_reference(struct review *review, const struct node *reference)
{
	const struct snapshot *known = review->setting->known;
	const struct node *name = node_get(reference, "name");
	enum kind kind = job_runtime_kind(review->job);
	if (!node_string(name) || !node_is_sound(reference) || snapshot_runtime(known, review->job))
		return;
	if (kind == KIND_COUNT) {
		check_reference_kind(review, reference);
		return;
	}
	struct job other = *review->job;
	other.runtime.kind = kind_info(other_runtime_kind(kind))->name;
	if (snapshot_runtime(known, &other)) {
		report(review, &wrong_runtime_reference,
		       node_nearest(reference, node_get(reference, "kind") ? "kind" : "name"),
		       "this means a %s, but \"%s\" is a %s", kind_info(kind)->name, name->text,
		       other.runtime.kind);
		hint(review, "set \"kind: %s\" in runtimeRef", other.runtime.kind);
		return;
	}
	EACH(runtime, known->shelves[KIND_RUNTIME].objects) {
		if (kind != KIND_RUNTIME || !text_equal(runtime->name, name->text))
			continue;
		report(review, &wrong_runtime_reference, name,
		       "the runtime \"%s\" is in namespace \"%s\", and the job is in \"%s\"", name->text,
		       runtime->namespace, review->object->namespace);
		hint(review, "put both in one namespace, or make it a ClusterTrainingRuntime");
		return;
	}
	check_reference(review, name, kind);
}

/* `name` says which step a patch is for. */
typedef void patch_check(struct review *review, const struct node *name, const struct node *pod);

static void each_patch(struct review *review, patch_check *check)
{
	const struct node *spec = node_get(review->root, "spec");
	EACH_CHILD(override, node_get(spec, "podSpecOverrides"))
		EACH_CHILD(target, node_get(override, "targetJobs"))
			check(review, node_get(target, "name"), override);
	EACH_CHILD(override, node_get(spec, "podTemplateOverrides"))
		EACH_CHILD(target, node_get(override, "targetJobs"))
			check(review, node_get(target, "name"), node_get(override, "spec"));
	EACH_CHILD(patch, node_get(spec, "runtimePatches"))
		EACH_CHILD(step, node_find(patch, "trainingRuntimeSpec.template.spec." STEP_LIST))
			check(review, node_get(step, "name"), node_find(step, STEP_POD));
}

static void check_patch_variables(struct review *review, const struct node *name,
                                  const struct node *pod)
{
	(void)name;
	EACH_CHILD(container, node_get(pod, "containers")) {
		const char *own = node_text(container, "name");
		if (!node_count(node_get(container, "env")) ||
		    !text_among(own, NODE_STEP " dataset-initializer model-initializer"))
			continue;
		report_key(review, &bad_trainer_setting, node_get(container, "env"),
		           "a patch cannot set variables on the container \"%s\"", own);
		hint(review, "move them to spec.%s",
		     text_equal(own, NODE_STEP)    ? "trainer.env"
		     : text_starts(own, "dataset") ? "initializer.dataset.env"
		                                   : "initializer.model.env");
	}
}

void check_unbuilt_job(struct review *review)
{
	check_runtime_reference(review, job_field(review->root, review->job->type->runtime->reference));
	each_patch(review, check_patch_variables);
	EACH_CHILD(patch, node_find(review->root, "spec.runtimePatches"))
		if (has(review, CHECKS_PATCH_MANAGER))
			check_manager_name(review, &bad_trainer_setting, node_get(patch, "manager"));
}

/* The webhook looks only once it has patched, so it misses a container, which then has no image. */
static void check_patch_target(struct review *review, const struct node *name,
                               const struct node *pod)
{
	const struct node *step = check_step_name(review, &not_in_runtime, name);
	const struct node *own = node_find(step, STEP_POD);
	EACH_CHILD(list, own ? pod : NULL) {
		EACH_CHILD(patch, text_among(list->key, "containers initContainers") ? list : NULL) {
			const char *wanted = node_text(patch, "name");
			if (!wanted || node_item_with(node_get(own, list->key), "name", wanted))
				continue;
			report(review, &not_in_runtime, node_get(patch, "name"),
			       "the runtime's replicated job \"%s\" has no \"%s\" among its %s", name->text,
			       wanted, list->key)
				->stage = AT_OPERATOR;
			hint(review, "a patch can change only the runtime's own, such as \"%s\"",
			     text_or(node_text(node_first(node_get(own, list->key)), "name"), NODE_STEP));
		}
	}
}

static void check_initializer(struct review *review, const struct node *input)
{
	const char *name = arena_printf(review->arena, "%s-initializer", input->key);
	const struct node *step =
		node_item_with(node_find(review->root, "spec." STEP_LIST), "name", name);
	const struct node *container = step_container(step, name);
	if (container && (!has(review, WANTS_INITIALIZER_MOUNT) ||
	                  node_item_with(node_get(container, "volumeMounts"), "name", "initializer")))
		return;
	report_key(review, &not_in_runtime, input,
	           container ? "the runtime's container \"%s\" mounts no volume called \"initializer\""
	           : step    ? "the runtime has no container \"%s\" in the replicated job of that name"
	                     : "the runtime has no replicated job \"%s\"",
	           name);
	hint(review, "add that to the runtime, or remove initializer.%s", input->key);
}

static const char *reserved_variables(const struct review *review, const struct node *policy)
{
	if (node_get(policy, "torch"))
		return "PET_NNODES PET_NPROC_PER_NODE PET_NODE_RANK PET_MASTER_ADDR PET_MASTER_PORT";
	if (node_get(policy, "xgboost"))
		return "DMLC_TRACKER_URI DMLC_TRACKER_PORT DMLC_TASK_ID DMLC_NUM_WORKER";
	return node_get(policy, "mpi") && has(review, RESERVES_MPI_VARIABLES)
	           ? "OMPI_MCA_orte_default_hostfile OMPI_MCA_plm_rsh_args "
	             "OMPI_MCA_orte_keep_fqdn_hostnames OMPI_MCA_orte_set_default_slots"
	           : "";
}

static void check_trainer(struct review *review, const struct node *trainer,
                          const struct node *policy)
{
	const struct node *processes = node_get(trainer, "numProcPerNode");
	const struct node *nodes = node_get(trainer, "numNodes");
	const struct job *job = review->job;
	EACH_CHILD(variable, node_get(trainer, "env")) {
		const struct node *name = node_get(variable, "name");
		if (!text_among(node_string(name), reserved_variables(review, policy)))
			continue;
		report(review, &bad_trainer_setting, name, "Trainer sets %s itself, and refuses the job",
		       name->text);
		hint(review, text_ends(name->text, "rsh_args")
		                 ? "remove it, and give mpirun --mca plm_rsh_args"
		                 : "remove it; the counts come from numNodes and numProcPerNode");
	}
	if (node_string(processes) &&
	    (node_get(policy, "mpi") ||
	     (node_get(policy, "torch") && !text_among(processes->text, "auto cpu gpu")))) {
		report(review, &bad_trainer_setting, processes, "numProcPerNode cannot be \"%s\" here",
		       processes->text);
		hint(review, "write a number, without quotes");
	}
	if (job->launcher_is_worker && node_integer(nodes, 1) > 1 &&
	    (!job_role(job, LAUNCHER_STEP) || !job_role(job, NODE_STEP))) {
		report(review, &not_in_runtime, nodes,
		       "%" PRId64 " nodes need a replicated job \"%s\", which the runtime does not have",
		       nodes->integer, job_role(job, NODE_STEP) ? LAUNCHER_STEP : NODE_STEP);
		hint(review, "call the runtime's two replicated jobs \"launcher\" and \"node\"");
	}
}

static void check_tuning(struct review *review, const struct node *trainer)
{
	const struct node *command = node_get(trainer, "command"),
					  *nodes = node_get(trainer, "numNodes");
	const char *dash = strchr(review->job->runtime.name, '-'), *model = dash ? dash + 1 : "";
	if (node_count(command) != 2 || !text_equal(node_string(command->first), "tune") ||
	    !text_equal(node_string(command->last), "run"))
		return;
	if (!text_among(model, "llama3.2-1b llama3.2-3b llama3.2-7b llama3.3-70b qwen2.5-1.5b")) {
		report(review, &bad_trainer_setting, command,
		       "\"tune run\" takes its model from the runtime's name, and \"%s\" names none",
		       review->job->runtime.name);
		hint(review, "use a runtime such as torchtune-llama3.2-1b");
	} else if (node_integer(nodes, 1) > 1 && !text_ends(model, "70b")) {
		report(review, &bad_trainer_setting, nodes, "Trainer tunes %s on one node only", model);
		hint(review, "set numNodes to 1");
	}
	EACH_CHILD(word, has(review, REFUSES_TUNING_OVERRIDES) ? node_get(trainer, "args") : NULL) {
		const char *text = text_or(node_string(word), "");
		const char *key = arena_strndup(review->arena, text, strcspn(text, "="));
		if (!text_among(key, "output_dir tokenizer.path checkpointer.checkpoint_dir "
		                     "tokenizer.merges_file"))
			continue;
		report(review, &bad_trainer_setting, word, "the runtime sets %s, and a job cannot", key);
		hint(review, "remove this argument");
	}
}

static void check_injection(struct review *review, const struct node *target)
{
	const struct node *step = check_step_name(review, &not_in_runtime, node_get(target, "jobName"));
	EACH_CHILD(name, step ? node_get(target, "containerNames") : NULL) {
		if (!node_string(name) || step_container(step, name->text) ||
		    node_item_with(node_find(step, STEP_POD ".initContainers"), "name", name->text))
			continue;
		report(review, &not_in_runtime, name, "that replicated job has no container \"%s\"",
		       name->text);
		hint(review, "name one of its containers or init containers");
	}
}

void check_built_job(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec"), *policy = node_get(spec, "mlPolicy");
	const struct node *queue = node_find(review->root, "group.queue");
	if (!node_is(node_get(spec, STEP_LIST), NODE_LIST))
		return;
	each_patch(review, check_patch_target);
	EACH_CHILD(input, node_get(spec, "initializer"))
		if (input->type == NODE_MAP)
			check_initializer(review, input);
	check_trainer(review, node_get(spec, "trainer"), policy);
	if (node_get(policy, "torch"))
		check_tuning(review, node_get(spec, "trainer"));
	EACH_CHILD(target, node_find(policy, "torch.envInjection.targets"))
		check_injection(review, target);
	if (text_equal(node_string(queue), "")) {
		report(review, &bad_trainer_setting, queue, "the name of the Volcano queue is empty");
		hint(review, "name a queue, or remove the annotation");
	}
}
