/* The size of the gang that an operator asks its scheduler for. */

#include "core/base/text.h"
#include "core/objects/kueue_objects.h"
#include "core/objects/volcano_objects.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/lint/survey.h"
#include "rules/operator/validation_switches.h"
#include "rules/review/roles.h"

static const struct rule gang_above_pod_count = {
	.id = "min-available-above-pod-count",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "minAvailable asks for more pods than the job has",
	.why = "A gang scheduler places no pod until it can place minAvailable of them, and neither "
		   "operator compares that with the replicas. The job waits for ever. This is a warning "
		   "unless the gang scheduler is known to be on.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "runPolicy:\n  schedulingPolicy:\n    minAvailable: 4\n",
	.good = "runPolicy:\n  schedulingPolicy:\n    minAvailable: 3\n",
};

static const struct rule partial_gang = {
	.id = "partial-gang",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "minAvailable lets an MPIJob start without all its workers",
	.why = "mpirun needs every host of the hostfile. When only a part of the job fits, that part "
		   "starts and holds its GPUs while mpirun hangs or fails. Elastic jobs do this on "
		   "purpose, so it is a note unless the launcher plainly runs mpirun.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "runPolicy:\n  schedulingPolicy:\n    minAvailable: 1\n",
	.good = "runPolicy:\n  schedulingPolicy:\n    minAvailable: 3\n",
};

static const struct rule launcher_deadlock = {
	.id = "launcher-waits-for-own-gang",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "the launcher waits for workers whose gang waits for the launcher",
	.why = "With WaitForWorkersReady the launcher is created once the workers are ready. The gang "
		   "counts the launcher by default, so no worker is placed before it exists. This is a "
		   "warning unless the gang scheduler is known to be on. Jobs that are created suspended, "
		   "as under Kueue, get their launcher at once and escape it.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "launcherCreationPolicy: WaitForWorkersReady\n"
		   "runPolicy:\n  schedulingPolicy:\n    minAvailable: 3\n",
	.good = "launcherCreationPolicy: WaitForWorkersReady\n"
			"runPolicy:\n  schedulingPolicy:\n    minAvailable: 2\n",
};

static const struct rule gang_without_workers = {
	.id = "gang-without-workers",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "a gang with no Worker spec crashes this mpi-operator",
	.why = "mpi-operator v0.5 and v0.6 expect two roles when they add up a gang's resources. A "
		   "job with only a Launcher stops the operator for every user.",
	.bad = EXAMPLE_MPIJOB("v2beta1") "  runPolicy: {schedulingPolicy: {minAvailable: 1}}\n",
	.good =
		EXAMPLE_MPIJOB("v2beta1") "  runPolicy: {schedulingPolicy: {minResources: {pods: 1}}}\n",
	.release = "mpi-operator=v0.6.0",
};

rule_set gang_rules = {&gang_above_pod_count, &partial_gang, &launcher_deadlock,
                       &gang_without_workers, NULL};

static bool expects_gang(struct review *review)
{
	if (review_gang(review) != GANG_UNKNOWN || review->job->policy.is_set ||
	    label_value(review->object->annotations, VOLCANO_QUEUE_ANNOTATION))
		return true;
	EACH_AT(role, review->job->roles)
		if (text_among(role->spec->scheduler_name, "volcano scheduler-plugins-scheduler"))
			return true;
	return false;
}

static bool has_mpirun(const struct node *words)
{
	EACH_CHILD(word, words)
		if (text_contains(node_string(word), "mpirun") ||
		    text_contains(node_string(word), "mpiexec"))
			return true;
	return false;
}

static void check_partial_gang(struct review *review, const struct node *minimum, int64_t workers)
{
	const struct job *job = review->job;
	int64_t wanted = job->launcher_waits_for_workers ? workers : workers + 1;
	if (!minimum || review_gang_size(review) >= wanted)
		return;
	const struct node *launcher =
		node_first(node_find(review_role_node(review, job_role(job, job->type->launch.launcher)),
	                         "template.spec.containers"));
	bool is_rigid =
		has_mpirun(node_get(launcher, "command")) || has_mpirun(node_get(launcher, "args"));
	report(review, &partial_gang, minimum,
	       "minAvailable is %lld of %lld pods, so the job can start with workers missing",
	       (long long)job->policy.min_available, (long long)workers + 1)
		->severity = is_rigid ? SEVERITY_WARNING : SEVERITY_NOTE;
	hint(review, "set it to %lld unless the job is elastic", (long long)wanted);
}

static void check_launcher_wait(struct review *review, int64_t workers)
{
	const struct job *job = review->job;
	const struct node *policy = node_find(review->root, "spec.launcherCreationPolicy");
	int64_t gang = review_gang_size(review);
	if (!text_equal(node_string(policy), "WaitForWorkersReady") || !node_is_sound(policy) ||
	    !workers || gang <= workers || job->suspended ||
	    label_value(job->meta.labels, KUEUE_QUEUE_LABEL) || !expects_gang(review))
		return;
	report(review, &launcher_deadlock, policy,
	       "the launcher is created once the workers are ready, but a gang of %lld places no "
	       "worker without it",
	       (long long)gang)
		->severity = gang_severity(review);
	hint(review, "set runPolicy.schedulingPolicy.minAvailable to %lld, or use AtStartup",
	     (long long)workers);
}

static void check_lone_launcher(struct review *review)
{
	const struct job *job = review->job;
	if (job->policy.min_resources.items || !expects_gang(review) ||
	    !validation_has(review, MPI_GANG_NEEDS_WORKER))
		return;
	report_key(review, &gang_without_workers,
	           node_get(node_get(review->root, "spec"), job_layout(job)->field),
	           "a job with no Worker crashes mpi-operator v0.5 and v0.6 under gang scheduling");
	hint(review, "set runPolicy.schedulingPolicy.minResources, or upgrade to v0.7");
}

static void report_oversized_gang(struct review *review, const struct node *minimum)
{
	const struct job *job = review->job;
	int64_t pods = job_pod_count(job);
	struct finding *finding = report(
		review, &gang_above_pod_count, minimum,
		"minAvailable is %lld but the job has %lld pod%s, so a gang scheduler never starts it",
		(long long)job->policy.min_available, (long long)pods, plural((size_t)pods));
	finding->severity = gang_severity(review);
	if (job->launcher_waits_for_workers)
		hint(review, "set it to %lld, the number of workers", (long long)pods - 1);
	else
		hint(review, "set it to %lld, or remove it to count every pod", (long long)pods);
}

void check_gang(struct review *review)
{
	const struct job *job = review->job;
	const struct node *policy = review->policy;
	const struct node *minimum = node_get(policy, "minAvailable");
	if (review_gang(review) == GANG_OFF || !pod_count_is_known(review) || !node_is_sound(minimum))
		return;
	if (review_gang_size(review) > job_pod_count(job)) {
		report_oversized_gang(review, minimum);
		return;
	}
	if (!job_has_launcher(job))
		return;
	const struct role *worker = job_role(job, job->type->launch.worker);
	if (worker && job->policy.min_available != UNSET)
		check_partial_gang(review, minimum, worker->replicas);
	if (job_project(job) != PROJECT_MPI_OPERATOR ||
	    (policy && !minimum && policy->flags & NODE_BAD_MEMBER))
		return;
	if (worker)
		check_launcher_wait(review, worker->replicas);
	else
		check_lone_launcher(review);
}
