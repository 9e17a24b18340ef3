/* What the operators demand of a job's replica specs. */

#include "core/base/text.h"
#include "core/jobs/additions.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/training.h"
#include "rules/operator/validation_switches.h"
#include "rules/review/choices.h"

static const struct rule missing_role = {
	.id = "missing-role",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "the job has no spec, or lacks a role that its kind needs",
	.why = "An MPIJob needs a Launcher, and an XGBoostJob a Master. Unless a webhook refuses such "
		   "a job, the API server stores it. The operator then creates nothing, and the only "
		   "trace is an event that expires after an hour.",
	.bad = "apiVersion: kubeflow.org/v2beta1\nkind: MPIJob\nmetadata: {name: train}\n"
		   "spec:\n  mpiReplicaSpecs:\n    Worker:\n      replicas: 2\n" EXAMPLE_TEMPLATE,
	.good = EXAMPLE_MPIJOB("v2beta1") "    Worker:\n      replicas: 2\n" EXAMPLE_TEMPLATE,
};

static const struct rule unknown_role = {
	.id = "unknown-role",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "a replica spec has a name that the operator does not know",
	.why = "The CRD takes any name, but an MPIJob has only Launcher and Worker, a JAXJob only "
		   "Worker, and the others Master and Worker, spelt exactly so. training-operator refuses "
		   "a job with another. mpi-operator passes over it in silence, so a lowercase \"worker\" "
		   "gives a job with no workers; that is a warning. A TFJob gets pods for a role of any "
		   "name, which is a note unless the name looks misspelt.",
	.bad = EXAMPLE_MPIJOB("v2beta1") "    worker:\n      replicas: 2\n" EXAMPLE_TEMPLATE,
	.good = EXAMPLE_MPIJOB("v2beta1") "    Worker:\n      replicas: 2\n" EXAMPLE_TEMPLATE,
};

static const struct rule bad_replica_count = {
	.id = "bad-replica-count",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "a role has a number of replicas that the operator refuses",
	.why = "An MPIJob has exactly one Launcher, and a PyTorchJob or XGBoostJob one Master. From "
		   "v1.8 the Master's count must be written out, and from v1.9 a PyTorchJob's Worker "
		   "count must be at least 1. An MPIJob's Worker count defaults to 0, which mpi-operator "
		   "refuses. training-operator runs such a job with no workers, and before v1.7 crashes "
		   "on any omitted count.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "mpiReplicaSpecs:\n  Launcher:\n    replicas: 2\n",
	.good = "mpiReplicaSpecs:\n  Launcher:\n    replicas: 1\n",
};

static const struct rule missing_container = {
	.id = "missing-container",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "a role lacks the container or image that the operator looks for",
	.why = "Every role needs a pod template with a container. training-operator also wants an "
		   "image in each, and a container named \"pytorch\" in a PyTorchJob, and likewise "
		   "\"tensorflow\", \"xgboost\", \"paddle\" or \"jax\". Otherwise it creates nothing.",
	.bad = EXAMPLE_MPIJOB("v2beta1") "    Worker:\n      replicas: 2\n",
	.good = EXAMPLE_MPIJOB("v2beta1") "    Worker:\n      replicas: 2\n" EXAMPLE_TEMPLATE,
};

static const struct rule bad_restart_policy = {
	.id = "bad-replica-restart-policy",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "a role's restartPolicy is not one that the operator can use",
	.why = "mpi-operator takes only Never and OnFailure, and creates nothing otherwise. "
		   "training-operator adds ExitCode and Always, and copies anything else into pods that "
		   "the API server refuses. A launcher that always restarts never finishes.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "mpiReplicaSpecs:\n  Worker:\n    restartPolicy: ExitCode\n",
	.good = "mpiReplicaSpecs:\n  Worker:\n    restartPolicy: OnFailure\n",
};

static const struct rule reserved_name = {
	.id = "reserved-name",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a volume or container has the name of one that the operator adds",
	.why = "mpi-operator adds the volume ssh-auth to every pod and mpi-job-config to the launcher. "
		   "training-operator adds mpi-job-config to every pod, and to the launcher the volume "
		   "mpi-job-kubectl and the init container kubectl-delivery. It gives the workers of a "
		   "PyTorchJob with a Master the init container init-pytorch. A pod with a name twice is "
		   "refused.",
	.frame = IN_WORKER_POD,
	.bad = "volumes:\n- name: ssh-auth\n  secret: {secretName: git-key}\n",
	.good = "volumes:\n- name: git-key\n  secret: {secretName: git-key}\n",
};

#define TFJOB_WITH(role) \
	"apiVersion: kubeflow.org/v1\nkind: TFJob\nmetadata: {name: train}\nspec:\n  " \
	"tfReplicaSpecs:\n" \
	"    Chief:\n      template: {spec: {containers: [{name: tensorflow, image: train}]}}\n" \
	"    " role ":\n      template: {spec: {containers: [{name: tensorflow, image: train}]}}\n"

static const struct rule rival_roles = {
	.id = "rival-roles",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "a TFJob has both a Chief and a Master",
	.why = "The two are names for the one role that leads the training, and training-operator "
		   "refuses a job with both. Before v1.6 it only logs that, and this is a warning.",
	.bad = TFJOB_WITH("Master"),
	.good = TFJOB_WITH("Worker"),
};

rule_set replica_rules = {
	&missing_role,       &unknown_role,  &bad_replica_count, &missing_container,
	&bad_restart_policy, &reserved_name, &rival_roles,       NULL};

static void report_extra_role(struct review *review, const struct node *member, const char *meant)
{
	const char *roles = job_layout(review->job)->roles;
	struct finding *finding =
		report_key(review, &unknown_role, member,
	               "\"%s\" is not a role that training-operator knows: it gets pods, but no part "
	               "in the job's success",
	               member->key);
	if (meant && !job_role(review->job, meant)) {
		finding->severity = SEVERITY_WARNING;
		repair_key(review, finding, roles);
	} else {
		finding->severity = SEVERITY_NOTE;
		hint(review, "unless the program expects this name, use %s",
		     choices_text(review->arena, roles));
	}
}

/* Whether the key is a role's in another case, and the operator takes it as it is. */
static bool is_mended(const struct review *review, const struct node *member, const char *meant)
{
	const struct role *role = job_role(review->job, meant);
	return job_layout(review->job)->takes_any_role && role &&
	       review_role_node(review, role) == member;
}

/* Returns whether one of the strangers stands for a role that the job must have and lacks. */
static bool check_role_names(struct review *review, const struct node *specs)
{
	const struct job *job = review->job;
	const struct replica_layout *layout = job_layout(job);
	const char *required = layout->required_role;
	bool lacks_required = required && !node_get(specs, required), explained = false;
	EACH_CHILD(member, specs) {
		bool is_stray_field = !node_is_sound(member) && !node_get(member, "template");
		if (member->type != NODE_MAP || is_stray_field || text_among(member->key, layout->roles))
			continue;
		const char *meant = choice_meant(review->arena, member->key, layout->roles);
		if (layout->takes_any_role) {
			if (!is_mended(review, member, meant))
				report_extra_role(review, member, meant);
			continue;
		}
		bool is_required = lacks_required && !explained && (!meant || text_equal(meant, required));
		explained |= is_required;
		bool refused = is_required || job_project(job) != PROJECT_MPI_OPERATOR;
		struct finding *finding = report_key(
			review, &unknown_role, member, "\"%s\" is not a role of %s %s, so %s", member->key,
			job->type->article, job->type->kind.name,
			refused ? validation_outcome(review) : "mpi-operator creates no pods for it");
		repair_key(review, finding, is_required ? required : layout->roles);
		if (refused)
			refused_by_validation(review, finding);
		else
			finding->severity = SEVERITY_WARNING;
	}
	return explained;
}

static void check_rival_roles(struct review *review, const struct node *specs)
{
	const char *rivals = job_layout(review->job)->rival_roles;
	const struct node *first = NULL;
	EACH_CHILD(member, rivals ? specs : NULL) {
		if (member->type != NODE_MAP || !text_among(member->key, rivals))
			continue;
		if (first) {
			refused_by_validation(review,
			                      report_key(review, &rival_roles, member,
			                                 "the job has both a %s and a %s, so %s", first->key,
			                                 member->key, validation_outcome(review)));
			hint(review, "keep one of the two, and make the other's pods Workers");
		}
		first = member;
	}
}

static bool webhook_wants(const struct review *review, const char *releases)
{
	return version_within(review_release(review, PROJECT_TRAINING_OPERATOR), releases);
}

static void check_omitted_count(struct review *review, const struct role *role,
                                const struct node *node)
{
	const struct job *job = review->job;
	bool crashes = training_kind(job)->needs_written_counts &&
	               !validation_has(review, TRAINING_DEFAULTS_REPLICAS);
	bool is_refused = text_equal(node->key, job_layout(job)->single_role) &&
	                  webhook_wants(review, training_kind(job)->wants_written_count);
	if (!crashes && !is_refused && role->replicas > 0)
		return;
	struct finding *finding = report_key(
		review, &bad_replica_count, node, "%s sets no replicas, %s", role->name,
		crashes                                    ? "which crashes training-operator before v1.7"
		: is_refused                               ? "so training-operator refuses the job"
		: job_project(job) == PROJECT_MPI_OPERATOR ? "and mpi-operator refuses the default of 0"
												   : "so the job gets no workers");
	hint(review, "add \"replicas: %s\"", role->replicas ? "1" : "N");
	if (is_refused)
		finding->stage = AT_WEBHOOK;
	else if (job_project(job) != PROJECT_MPI_OPERATOR && !crashes)
		finding->severity = SEVERITY_WARNING;
}

static void check_count(struct review *review, const struct role *role, const struct node *node)
{
	const struct job *job = review->job;
	const struct node *count = node_get(node, "replicas");
	if (surely_lacks(node, "replicas"))
		check_omitted_count(review, role, node);
	if (!node_is(count, NODE_INT) || !node_is_sound(count))
		return;
	bool webhook_checks = webhook_wants(review, training_kind(job)->wants_positive_counts);
	if (text_equal(node->key, job_layout(job)->single_role) && count->integer != 1) {
		refused_by_validation(review,
		                      report(review, &bad_replica_count, count,
		                             "%s has %lld replicas, and %s accepts only 1", role->name,
		                             (long long)count->integer, operator_name(review)));
		hint(review, "set it to 1, and scale the job with Worker.replicas");
	} else if (count->integer < 1 && (webhook_checks || job_project(job) == PROJECT_MPI_OPERATOR)) {
		report(review, &bad_replica_count, count, "%s has %lld replicas, and %s needs at least 1",
		       role->name, (long long)count->integer, operator_name(review))
			->stage = webhook_checks ? AT_WEBHOOK : AT_OPERATOR;
		hint(review, "raise it, or remove the %s spec to run the %s alone", role->name,
		     text_or(job_layout(job)->single_role, "rest"));
	}
}

static void check_containers(struct review *review, const struct role *role,
                             const struct node *node, const char *required_name)
{
	const struct node *containers = node_find(node, "template.spec.containers");
	if (!node_count(containers) && node_is_sound(node) &&
	    !(node->parent->flags & NODE_BAD_MEMBER &&
	      node->parent->count > review->job->roles.count)) {
		refused_by_operator(review, report_key(review, &missing_container,
		                                       node_nearest(node, "template.spec.containers"),
		                                       "%s has no containers, so %s refuses the job",
		                                       role->name, operator_name(review)));
		hint(review, "list at least one under template.spec.containers");
	}
	if (job_project(review->job) != PROJECT_TRAINING_OPERATOR || !node_count(containers) ||
	    !node_is_sound(containers))
		return;
	bool is_named = !required_name;
	EACH_CHILD(container, containers) {
		is_named |= text_equal(node_text(container, "name"), required_name);
		if (!text_empty(node_text(container, "image")) ||
		    containers->parent->flags & NODE_BAD_MEMBER)
			continue;
		refused_by_operator(
			review, report(review, &missing_container, container,
		                   "container \"%s\" of %s has no image, so training-operator refuses "
		                   "the job",
		                   text_or(node_text(container, "name"), ""), role->name));
		hint(review, "add an image");
	}
	if (is_named)
		return;
	refused_by_operator(
		review, report(review, &missing_container, node_nearest(containers->first, "name"),
	                   "%s has no container named \"%s\", so training-operator refuses the job",
	                   role->name, required_name));
	hint(review, "give that name to the container that trains");
}

static void check_restart_policy(struct review *review, const struct role *role,
                                 const struct node *policy)
{
	bool is_strict = job_project(review->job) == PROJECT_MPI_OPERATOR;
	const char *choices = is_strict ? "Never OnFailure" : "Never OnFailure ExitCode Always";
	if (is_bad_choice(policy, choices)) {
		struct finding *finding =
			report(review, &bad_restart_policy, policy, "%s has restartPolicy \"%s\", so %s",
		           role->name, policy->text,
		           is_strict ? "mpi-operator refuses the job" : "the API server refuses its pods");
		finding->stage = is_strict ? AT_OPERATOR : AT_POD;
		repair_value(review, finding, choices);
	} else if (text_equal(node_string(policy), "Always") && role_is_launcher(review->job, role) &&
	           !is_strict) {
		report(review, &bad_restart_policy, policy,
		       "Launcher has restartPolicy \"Always\", so the job never finishes")
			->severity = SEVERITY_WARNING;
		hint(review, "use Never or OnFailure");
	}
}

static void report_reserved(struct review *review, const struct role *role, const struct node *name,
                            const char *what)
{
	report(review, &reserved_name, name,
	       "%s adds its own %s \"%s\" to %s, so the API server refuses the pod",
	       operator_name(review), what, name->text, role->name);
	hint(review, "rename this one, or remove it to use the operator's");
}

static void check_reserved_container(struct review *review, const struct role *role,
                                     const struct node *containers, const char *reserved)
{
	EACH_CHILD(container, containers)
		if (text_equal(node_text(container, "name"), reserved))
			report_reserved(review, role, node_get(container, "name"), "container");
}

static void check_reserved_names(struct review *review, const struct role *role,
                                 const struct node *pod)
{
	const struct added_container *added =
		added_container(review->setting->known, review->job, role);
	if (added) {
		const char *name = added->container.name;
		check_reserved_container(review, role, node_get(pod, "initContainers"), name);
		check_reserved_container(review, role, node_get(pod, "containers"), name);
	}
	EACH_CHILD(volume, node_get(pod, "volumes"))
		if (job_adds_volume(review->job, review->root, role, node_text(volume, "name")))
			report_reserved(review, role, node_get(volume, "name"), "volume");
}

static void check_missing_role(struct review *review, const struct node *specs, const char *field)
{
	const struct node *spec = node_get(review->root, "spec");
	const char *required = job_layout(review->job)->required_role;
	if (surely_lacks(review->root, "spec") || surely_lacks(spec, field)) {
		refused_by_operator(review, report_key(review, &missing_role,
		                                       spec ? spec : node_get(review->root, "kind"),
		                                       "the job has no spec.%s, so %s refuses it", field,
		                                       operator_name(review)));
		hint(review, "describe its pods there, by role");
	} else if (required && surely_lacks(specs, required)) {
		refused_by_operator(review, report_key(review, &missing_role, specs,
		                                       "the job has no %s, so %s refuses it", required,
		                                       operator_name(review)));
		hint(review, "add a %s with 1 replica%s", required,
		     job_has_launcher(review->job) ? " that runs mpirun" : "");
	} else if (node_is(specs, NODE_MAP) && !specs->count && node_is_sound(spec)) {
		report_key(review, &missing_role, specs, "the job has no roles, so it gets no pods")
			->severity = SEVERITY_WARNING;
		hint(review, "describe its pods here, by role");
	}
}

void check_replica_specs(struct review *review)
{
	const struct replica_layout *layout = job_layout(review->job);
	const struct node *specs = node_get(node_get(review->root, "spec"), layout->field);
	if (!check_role_names(review, node_is(specs, NODE_MAP) ? specs : NULL))
		check_missing_role(review, specs, layout->field);
	check_rival_roles(review, specs);
	EACH_AT(role, review->job->roles) {
		const struct node *node = review_role_node(review, role);
		check_count(review, role, node);
		check_containers(review, role, node, layout->container);
		check_restart_policy(review, role, node_get(node, "restartPolicy"));
		const struct node *pod = node_find(node, "template.spec");
		check_reserved_names(review, role, pod);
		check_added_port(review, role, pod);
	}
	if (training_kind(review->job)->check_spec)
		training_kind(review->job)->check_spec(review);
}
