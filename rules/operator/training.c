#include "rules/operator/training.h"

#include "core/base/text.h"
#include "rules/operator/pytorch.h"
#include "rules/operator/switches.h"
#include "rules/review/choices.h"

/* With no bound, both default to the Worker's count, which is read without a check. */
static void check_paddle_elastic_policy(struct review *review)
{
	const struct node *policy = node_find(review->root, "spec.elasticPolicy");
	const struct node *specs = node_find(review->root, "spec.paddleReplicaSpecs");
	if (!node_is(policy, NODE_MAP) || !surely_lacks(policy, "minReplicas") ||
	    !surely_lacks(policy, "maxReplicas") || !surely_lacks(specs, "Worker") ||
	    specs->count > (node_get(specs, "Master") ? 1U : 0U))
		return;
	report_key(review, &bad_elastic_policy, policy,
	           "the job has an elasticPolicy and no Worker, so training-operator crashes on it");
	hint(review, "put the pods under Worker, or remove elasticPolicy");
}

/* By the kind's name. One that has no row is validated in the common way alone. */
static const struct {
	const char *name;
	struct training_kind kind;
} kinds[] = {
	{"MPIJob", {.lacks_webhook = true, .needs_written_counts = true, .has_top_clean_policy = true}},
	{"PyTorchJob",
     {.predecessor = COMPONENT_PYTORCH_OPERATOR,
      .wants_written_count = "1.8+",
      .wants_positive_counts = "1.9+",
      .check_spec = check_elastic_policy,
      .variable = pytorch_variable}},
	{"TFJob", {.predecessor = COMPONENT_TF_OPERATOR}},
	{"XGBoostJob", {.wants_written_count = "1.8+"}},
	{"PaddleJob", {.check_spec = check_paddle_elastic_policy}},
};

const struct training_kind *training_kind(const struct job *job)
{
	static const struct training_kind none;
	for (size_t i = 0; job_project(job) == PROJECT_TRAINING_OPERATOR && i < ARRAY_SIZE(kinds); i++)
		if (text_equal(kinds[i].name, job->type->kind.name))
			return &kinds[i].kind;
	return &none;
}

static bool is_replaced(const struct snapshot *known, const struct added_container *added)
{
	const struct deployment *deployment =
		added->template_file ? component_deployment(known, COMPONENT_TRAINING_OPERATOR) : NULL;
	if (!deployment)
		return false;
	struct arena scratch = {0};
	bool replaced = deployment_flag(&scratch, deployment, added->template_flag);
	arena_release(&scratch);
	EACH(path, deployment->mount_paths)
		replaced |= text_starts(added->template_file, path);
	return replaced;
}

const struct added_container *added_container(const struct snapshot *known, const struct job *job,
                                              const struct role *role)
{
	const struct added_container *added = job->type->adds.container;
	if (!added || !text_equal(role->name, added->role) ||
	    (added->awaited_role && !job_role(job, added->awaited_role)) || is_replaced(known, added))
		return NULL;
	return added;
}

static struct given_variable runtime_variable(const struct review *review, const char *name)
{
	const struct node *given = node_get(review->root, "given");
	const struct node *count = text_equal(name, "PET_NNODES") ? node_get(given, "numNodes")
	                                                          : node_get(given, "numProcPerNode");
	if (!node_get(given, "numNodes") || !text_among(name, "PET_NNODES PET_NPROC_PER_NODE"))
		return (struct given_variable){0};
	return (struct given_variable){count ? node_scalar(review->arena, count) : "auto", count};
}

struct given_variable given_variable(const struct review *review, const char *name)
{
	const struct training_kind *kind = training_kind(review->job);
	if (review->job->type->runtime)
		return runtime_variable(review, name);
	return kind->variable ? kind->variable(review, name) : (struct given_variable){0};
}
