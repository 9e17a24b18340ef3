/* What Trainer takes from a runtime, and then does not do as its author meant. */

#include <inttypes.h>

#include "core/base/text.h"
#include "core/jobs/trainjob.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/lint/step_examples.h"

#define USER_MPI EXAMPLE_MPI_POLICY("1", "/home/mpiuser")
#define GANG "  podGroupPolicy: {volcano: {}}\n"
#define ON_VOLCANO "schedulerName: volcano, "
#define AFTER_NODES "        dependsOn: [{name: node, status: Ready}]\n"
#define TORCH_WITH(label) \
	EXAMPLE_RUNTIME("ClusterTrainingRuntime", "  mlPolicy: {torch: {}}\n") \
	EXAMPLE_STEP("node", "", label, "", "node")

static const struct rule miswired_runtime = {
	.id = "miswired-runtime",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "Trainer cannot find the step of a runtime that it should set up",
	.why = "A job's image, command and resources go to the step whose Job template has the label "
		   "trainer.kubeflow.org/trainjob-ancestor-step: trainer, and without one they are dropped "
		   "in silence. The MPI policy sets up the steps and containers called \"launcher\" and "
		   "\"node\". The torch policy has the pods meet at NAME-node-0-0.NAME.",
	.bad = TORCH_WITH("") EXAMPLE_TRAINJOB("", "  trainer: {numNodes: 2}\n"),
	.good = TORCH_WITH(EXAMPLE_TRAINER_LABEL) EXAMPLE_TRAINJOB("", "  trainer: {numNodes: 2}\n"),
};

static const struct rule surprising_node_count = {
	.id = "surprising-node-count",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "numNodes gives an MPI job other pods than it says",
	.why =
		"A runtime's own numNodes sizes the trainer's step, which under MPI is the launcher, so "
		"each of those pods runs mpirun. A job's numNodes sizes the step \"node\", which gets at "
		"least one pod even when runLauncherAsNode makes the launcher the only node asked for.",
	.bad = EXAMPLE_MPI_RUNTIME(EXAMPLE_MPI_POLICY("3", "/home/mpiuser"), "", ""),
	.good =
		EXAMPLE_MPI_RUNTIME(USER_MPI, "", "") EXAMPLE_TRAINJOB("", "  trainer: {numNodes: 3}\n"),
};

static const struct rule gang_counts_waiting_step = {
	.id = "gang-counts-waiting-step",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "a runtime's gang counts pods that are created only after the others have started",
	.why = "Trainer's PodGroup counts the pods of every step. A step with dependsOn, or after the "
		   "first under InOrder, has no pods until the earlier one is ready or has ended, and that "
		   "one is not placed until the gang is whole.",
	.is_modelled = true,
	.bad = EXAMPLE_MPI_RUNTIME(USER_MPI GANG, AFTER_NODES, ON_VOLCANO),
	.good = EXAMPLE_MPI_RUNTIME(USER_MPI GANG, "", ON_VOLCANO),
};

static const struct rule gang_without_scheduler = {
	.id = "gang-without-scheduler",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "a runtime has only half of what a Volcano gang needs",
	.why = "podGroupPolicy makes the PodGroup, and does not set schedulerName. Without that the "
		   "default scheduler places the pods one by one, past the queue's limits. Without "
		   "podGroupPolicy, nothing reads the queue annotation of the runtime's template.",
	.bad = EXAMPLE_MPI_RUNTIME(USER_MPI GANG, "", ""),
	.good = EXAMPLE_MPI_RUNTIME(USER_MPI GANG, "", ON_VOLCANO),
};

rule_set runtime_effect_rules = {&miswired_runtime, &surprising_node_count,
                                 &gang_counts_waiting_step, &gang_without_scheduler, NULL};

/* Where the label was most likely meant: one with a wrong key, value or place, else the step. */
static const struct node *stray_label(const struct node *steps)
{
	static const char *const places[] = {"template.metadata.labels",
	                                     "template.metadata.annotations",
	                                     "template.spec.template.metadata.labels"};
	EACH_CHILD(step, steps)
		for (size_t i = 0; i < ARRAY_SIZE(places); i++)
			EACH_CHILD(label, node_find(step, places[i]))
				if (text_contains(label->key, "ancestor") &&
				    !text_ends(node_string(label), "-initializer"))
					return label;
	const struct node *step = node_item_with(steps, "name", LAUNCHER_STEP);
	step = step ? step : node_item_with(steps, "name", NODE_STEP);
	return node_nearest(step ? step : steps, "name");
}

static void check_trainer_step(struct review *review, const struct node *spec,
                               const struct node *steps)
{
	const struct node *trainer = node_get(spec, "trainer");
	if (step_for(steps, "trainer") || !node_count(trainer))
		return;
	report_key(review, &miswired_runtime, stray_label(steps),
	           "no replicated job is labelled as the trainer, so a job's image, command and "
	           "resources are dropped");
	hint(review, "put \"" PURPOSE_LABEL ": trainer\" in the Job's template.metadata.labels");
	report_key(review, &miswired_runtime, trainer,
	           "the runtime labels no replicated job as the trainer, so this has no effect");
	hint(review, "give the runtime's Job template the label \"" PURPOSE_LABEL ": trainer\"");
}

static void check_initializer_step(struct review *review, const struct node *input,
                                   const struct node *steps)
{
	const char *name = arena_printf(review->arena, "%s-initializer", input->key);
	const struct node *step = node_item_with(steps, "name", name);
	if (!step || text_equal(step_purpose(step), name))
		return;
	report(review, &miswired_runtime, node_get(step, "name"),
	       "\"%s\" is not labelled as such, so it does not get the job's storageUri", name);
	hint(review, "put \"" PURPOSE_LABEL ": %s\" in its template.metadata.labels", name);
}

static void check_mpi_steps(struct review *review, const struct node *spec,
                            const struct node *steps)
{
	const struct node *node = node_item_with(steps, "name", NODE_STEP);
	const struct node *launcher = node_item_with(steps, "name", LAUNCHER_STEP);
	const struct node *trainer = step_for(steps, "trainer");
	if (!launcher || (!node && steps->count > 1)) {
		const struct node *meant = trainer && !launcher ? trainer : steps->first;
		meant = launcher && meant == launcher ? meant->next : meant;
		report(review, &miswired_runtime, node_nearest(meant, "name"),
		       "the MPI policy finds no replicated job \"%s\", so mpirun has no hosts",
		       launcher ? NODE_STEP : LAUNCHER_STEP);
		hint(review, "call the two replicated jobs \"launcher\" and \"node\"");
		return;
	}
	if (node && node != trainer && !step_container(node, NODE_STEP)) {
		const struct node *first = node_item(node_find(node, STEP_POD ".containers"), 0);
		report(review, &miswired_runtime, node_nearest(first ? first : node, "name"),
		       "the nodes have no container called \"node\", so they get no ssh keys");
		hint(review, "give the one that runs sshd that name");
	}
	EACH_CHILD(dependency, node_get(launcher, "dependsOn")) {
		if (!text_equal(node_text(dependency, "name"), NODE_STEP) ||
		    !text_equal(node_text(dependency, "status"), "Complete"))
			continue;
		report(review, &miswired_runtime, node_get(dependency, "status"),
		       "the launcher waits for the nodes to end, and they wait for the launcher");
		hint(review, "use the status Ready");
	}
	const struct node *own = node_find(spec, "mlPolicy.numNodes");
	const struct node *asked = node_find(spec, "trainer.numNodes");
	if (trainer == launcher && node_integer(own, 1) > 1) {
		report(review, &surprising_node_count, own,
		       "this makes %" PRId64 " launchers, each of which runs mpirun", own->integer);
		hint(review, "set it to 1, and give the number of nodes in the job's trainer.numNodes");
	} else if (node && review->job->launcher_is_worker && node_integer(asked, 0) == 1) {
		report(
			review, &surprising_node_count, asked,
			"1 node still makes two pods, a node and the launcher, each with a node's resources");
		hint(review, "count on two, or use a runtime with no replicated job \"node\"");
	}
}

static void check_addresses(struct review *review, const struct node *spec,
                            const struct node *steps)
{
	const struct node *trainer = step_for(steps, "trainer");
	const struct node *has_names = node_find(spec, "network.enableDNSHostnames");
	bool is_torch = node_find(spec, "mlPolicy.torch") && step_width(trainer) > 1;
	if (!node_boolean(has_names, true) && (is_torch || node_find(spec, "mlPolicy.mpi"))) {
		report(review, &miswired_runtime, has_names,
		       "the pods get no DNS names, and Trainer has them find each other by name");
		hint(review, "remove enableDNSHostnames");
	}
	const struct node *subdomain = node_find(spec, "network.subdomain");
	const struct node *name = node_get(trainer, "name");
	bool is_renamed = !text_equal(node_string(name), NODE_STEP);
	if (!is_torch ||
	    (!is_renamed &&
	     text_equal(text_or(node_string(subdomain), review->object->name), review->object->name)))
		return;
	report(review, &miswired_runtime, is_renamed ? name : subdomain,
	       "torchrun is told to meet at %s-node-0-0.%s, which is no pod's name",
	       review->object->name, review->object->name);
	hint(review, is_renamed ? "call this replicated job \"node\"" : "remove the subdomain");
}

/* Returns whether every pod goes to a scheduler that may know the group. */
static bool check_gang_scheduler(struct review *review, const struct node *policy)
{
	EACH_AT(role, review->job->roles) {
		const struct node *name =
			node_find(review_role_node(review, role), "template.spec.schedulerName");
		if (!text_equal(text_or(node_string(name), "default-scheduler"), "default-scheduler"))
			continue;
		if (review->job->own_group != OWN_VOLCANO_GROUP)
			return false;
		report_key(review, &gang_without_scheduler, name ? name : policy,
		           "the pods of \"%s\" go to the default scheduler, which ignores the gang and its "
		           "queue",
		           role->name);
		hint(review, "set \"schedulerName: volcano\" in the pod spec of every replicated job");
		return false;
	}
	return true;
}

static void check_group(struct review *review, const struct node *spec)
{
	const struct node *policy = node_get(spec, "podGroupPolicy");
	const struct node *queue =
		node_get(node_find(spec, "template.metadata.annotations"), QUEUE_ANNOTATION);
	if (queue && review->job->own_group != OWN_VOLCANO_GROUP) {
		report_key(
			review, &gang_without_scheduler, queue,
			"the runtime has no podGroupPolicy for Volcano, so the job is not in this queue");
		hint(review, "give the runtime \"podGroupPolicy: {volcano: {}}\"");
	}
	if (!review->job->own_group)
		return;
	bool is_certain = check_gang_scheduler(review, policy);
	EACH_AT(role, review->job->roles) {
		if (!role->depends_on.count || !role->replicas ||
		    (!is_certain && review->job->own_group == OWN_VOLCANO_GROUP))
			continue;
		report_key(review, &gang_counts_waiting_step, policy,
		           "the gang counts the pods of \"%s\", which are created only after those of "
		           "\"%s\" have started",
		           role->name, role->depends_on.items[0])
			->severity = is_certain ? SEVERITY_ERROR : SEVERITY_WARNING;
		hint(review, "have every replicated job start at once, or remove podGroupPolicy");
		return;
	}
}

/* These rules find what is missing, which a template may yet supply. */
static bool is_left_open(const struct node *node)
{
	if (node->type == NODE_UNKNOWN || node->flags & NODE_OPEN)
		return true;
	EACH_CHILD(child, node)
		if ((!child->key || text_among(child->key, "template metadata labels spec containers")) &&
		    is_left_open(child))
			return true;
	return false;
}

void check_runtime_effect(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec"), *steps = node_get(spec, STEP_LIST);
	if (!node_is(steps, NODE_LIST) || !steps->count || is_left_open(steps))
		return;
	check_trainer_step(review, spec, steps);
	EACH_CHILD(input, node_get(spec, "initializer"))
		if (input->type == NODE_MAP)
			check_initializer_step(review, input, steps);
	if (node_find(spec, "mlPolicy.mpi"))
		check_mpi_steps(review, spec, steps);
	check_addresses(review, spec, steps);
	check_group(review, spec);
}
