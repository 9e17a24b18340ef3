#include "rules/operator/pytorch.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "rules/operator/validation_switches.h"
#include "rules/review/choices.h"
#include "rules/review/examples.h"

const struct rule bad_elastic_policy = {
	.id = "bad-elastic-policy",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "an elasticPolicy does not go with the rest of the job's spec",
	.why = "An elastic PyTorchJob scales its Worker, so it needs one: the webhook refuses it "
		   "otherwise from v1.9, and earlier operators crash. From v1.7 the number of processes "
		   "belongs in spec.nprocPerNode, and a job that also has elasticPolicy.nProcPerNode is "
		   "refused. A PaddleJob with neither a Worker nor a bound crashes the operator.",
	.bad = EXAMPLE_PYTORCHJOB("", "") "  nprocPerNode: \"2\"\n  elasticPolicy: {nProcPerNode: 2}\n",
	.good = EXAMPLE_PYTORCHJOB("", "") "  nprocPerNode: \"2\"\n  elasticPolicy: {maxRestarts: 3}\n",
};

rule_set pytorch_rules = {&bad_elastic_policy, NULL};

static void check_has_worker(struct review *review, const struct node *policy)
{
	const struct node *specs = node_get(policy->parent, job_layout(review->job)->field);
	/* Another key may be a misspelt Worker, which has its own rule. */
	if (!surely_lacks(specs, "Worker") || specs->count > (node_get(specs, "Master") ? 1U : 0U))
		return;
	bool is_refused = validation_has(review, TRAINING_CHECKS_ELASTIC_WORKER);
	bool reads_worker = !node_get(policy, "rdzvPort") ||
	                    (!node_get(policy, "minReplicas") && !node_get(policy, "maxReplicas"));
	if (!is_refused && !reads_worker)
		return;
	struct finding *finding =
		report_key(review, &bad_elastic_policy, policy,
	               "the job has an elasticPolicy and no Worker, so training-operator %s",
	               is_refused ? "refuses it" : "crashes on it");
	hint(review, "put the pods under Worker, or remove elasticPolicy");
	if (is_refused && reads_worker)
		refused_by_operator(review, finding);
	else if (is_refused)
		finding->stage = AT_WEBHOOK;
}

void check_elastic_policy(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec");
	const struct node *policy = node_get(spec, "elasticPolicy");
	if (!node_is(policy, NODE_MAP))
		return;
	check_has_worker(review, policy);
	const struct node *old = node_get(policy, "nProcPerNode");
	const struct node *own = node_get(spec, "nprocPerNode");
	if (!old || !own || !node_is_sound(old) || !node_is_sound(own))
		return;
	refused_by_validation(review, report_key(review, &bad_elastic_policy, old,
	                                         "spec.nprocPerNode is set as well, so %s",
	                                         validation_outcome(review)));
	hint(review, "remove nProcPerNode from elasticPolicy");
}

static struct given_variable from_field(const struct review *review, const struct node *field)
{
	return (struct given_variable){node_scalar(review->arena, field), field};
}

static struct given_variable from_number(const struct review *review, int64_t number,
                                         const struct node *node)
{
	return (struct given_variable){arena_printf(review->arena, "%" PRId64, number), node};
}

static struct given_variable process_count(const struct review *review, const struct node *spec)
{
	const struct node *old = node_find(spec, "elasticPolicy.nProcPerNode");
	const struct node *own = node_get(spec, "nprocPerNode");
	if (old && validation_has(review, TRAINING_PASSES_ELASTIC_PROCESSES))
		return from_field(review, old);
	if (!validation_has(review, TRAINING_SETS_TORCHRUN_COUNTS))
		return (struct given_variable){0};
	return own ? from_field(review, own) : (struct given_variable){"auto", NULL};
}

/* Each bound of an elasticPolicy defaults to the other, and both to the Worker's replicas. */
static struct given_variable node_count_range(const struct review *review, const struct node *spec)
{
	const struct node *policy = node_get(spec, "elasticPolicy");
	const struct node *least = node_get(policy, "minReplicas");
	const struct node *most = node_get(policy, "maxReplicas");
	const struct role *worker = job_role(review->job, "Worker");
	if (least || most) {
		least = least ? least : most;
		return (struct given_variable){arena_printf(review->arena, "%" PRId64 ":%" PRId64,
		                                            node_integer(least, 1),
		                                            node_integer(most ? most : least, 1)),
		                               least};
	}
	if (policy && worker)
		return from_number(review, worker->replicas, NULL);
	return validation_has(review, TRAINING_SETS_TORCHRUN_COUNTS)
	           ? from_number(review, job_pod_count(review->job), NULL)
	           : (struct given_variable){0};
}

static struct given_variable world_size(const struct review *review, const struct node *spec)
{
	int64_t each;
	if (!job_role(review->job, "Master"))
		return (struct given_variable){0};
	if (!text_to_integer(node_text(spec, "nprocPerNode"), &each) || each < 1 || each > INT16_MAX)
		each = 1;
	return from_number(review, job_pod_count(review->job) * each, NULL);
}

struct given_variable pytorch_variable(const struct review *review, const char *name)
{
	const struct node *spec = node_get(review->root, "spec");
	if (text_equal(name, "PET_NPROC_PER_NODE"))
		return process_count(review, spec);
	if (text_equal(name, "PET_NNODES"))
		return node_count_range(review, spec);
	return text_equal(name, "WORLD_SIZE") ? world_size(review, spec) : (struct given_variable){0};
}
