/* The fields that say how a job runs and who runs it. */

#include "core/base/text.h"
#include "core/objects/kueue_objects.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/training.h"
#include "rules/operator/validation_switches.h"
#include "rules/review/choices.h"

static const struct rule bad_run_policy = {
	.id = "bad-run-policy",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "cleanPodPolicy is unknown, or a count or time is negative",
	.why = "The CRD takes any string and any integer here. mpi-operator refuses the job and "
		   "creates nothing. training-operator does not check, and treats an unknown "
		   "cleanPodPolicy as All, which deletes the pods and their logs; that is a warning.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "runPolicy:\n  cleanPodPolicy: running\n",
	.good = "runPolicy:\n  cleanPodPolicy: Running\n",
};

static const struct rule unknown_creation_policy = {
	.id = "unknown-launcher-creation-policy",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "launcherCreationPolicy is misspelt",
	.why = "Nothing validates this field. mpi-operator treats every value but AtStartup as "
		   "WaitForWorkersReady, which never starts under gang scheduling.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "launcherCreationPolicy: AtStartUp\n",
	.good = "launcherCreationPolicy: AtStartup\n",
};

static const struct rule unknown_manager = {
	.id = "unknown-managed-by",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "managedBy names no controller that runs this job",
	.why = "An operator skips a job that another controller manages, before it validates "
		   "anything. With a typo here the job gets no pods, no status and no event. The webhook "
		   "of training-operator's other kinds refuses it instead, which is an error; on a JAXJob "
		   "nothing reads it.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "runPolicy:\n  managedBy: mpi-operator\n",
	.good = "runPolicy:\n  managedBy: kubeflow.org/mpi-operator\n",
};

rule_set run_policy_rules = {&bad_run_policy, &unknown_creation_policy, &unknown_manager, NULL};

static void check_clean_policy(struct review *review, const struct node *policy)
{
	static const char choices[] = "None Running All";
	if (!is_bad_choice(policy, choices))
		return;
	bool refused = job_project(review->job) == PROJECT_MPI_OPERATOR;
	struct finding *finding = report(
		review, &bad_run_policy, policy, "cleanPodPolicy \"%s\" is unknown, so %s", policy->text,
		refused ? "mpi-operator refuses the job" : "training-operator treats it as All");
	finding->severity = refused ? SEVERITY_ERROR : SEVERITY_WARNING;
	repair_value(review, finding, choices);
}

static void check_not_negative(struct review *review, const struct node *number)
{
	if (node_integer(number, 0) >= 0 || !node_is_sound(number))
		return;
	report(review, &bad_run_policy, number, "%s is negative, so mpi-operator refuses the job",
	       number->key);
	hint(review, "use 0 or more, or remove the field");
}

static void check_creation_policy(struct review *review, const struct node *policy)
{
	static const char choices[] = "AtStartup WaitForWorkersReady";
	if (is_bad_choice(policy, choices))
		repair_value(review,
		             report(review, &unknown_creation_policy, policy,
		                    "launcherCreationPolicy \"%s\" is unknown, and acts as "
		                    "WaitForWorkersReady",
		                    policy->text),
		             choices);
}

static void check_manager(struct review *review, const struct node *manager)
{
	if (!node_string(manager) || !node_is_sound(manager))
		return;
	const char *choices =
		arena_printf(review->arena, "%s " KUEUE_MULTIKUEUE, review->job->type->manager);
	if (text_among(manager->text, choices))
		return;
	/* The field is newer than the webhooks, so every release that has it checks it there. */
	bool is_refused = kind_has_webhook(review->job);
	struct finding *finding = report(
		review, &unknown_manager, manager, "managedBy is \"%s\", so %s %s", manager->text,
		operator_name(review), is_refused ? "refuses the job" : "skips the job without a word");
	repair_value(review, finding, choices);
	if (is_refused) {
		finding->severity = SEVERITY_ERROR;
		finding->stage = AT_WEBHOOK;
	}
}

void check_run_policy(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec"), *policy = node_get(spec, "runPolicy");
	check_clean_policy(review, node_get(policy, "cleanPodPolicy"));
	check_manager(review, job_field(review->root, review->job->type->paths.managed_by));
	if (training_kind(review->job)->has_top_clean_policy && !node_get(policy, "cleanPodPolicy"))
		check_clean_policy(review, node_get(spec, "cleanPodPolicy"));
	if (job_project(review->job) != PROJECT_MPI_OPERATOR)
		return;
	check_creation_policy(review, node_get(spec, "launcherCreationPolicy"));
	check_not_negative(review, node_get(spec, "slotsPerWorker"));
	check_not_negative(review, node_get(policy, "ttlSecondsAfterFinished"));
	check_not_negative(review, node_get(policy, "activeDeadlineSeconds"));
	check_not_negative(review, node_get(policy, "backoffLimit"));
}
