/* What would go wrong once the pods run, which no verdict on starting them covers. */

#include "core/text.h"
#include "kubectl-mpijob/diagnose/warnings.h"
#include "rules/operator/flaws.h"
#include "rules/pod/startup.h"

static bool has_real_pods(const struct work *work)
{
	EACH(task, work->tasks)
		if (task->pod)
			return true;
	return false;
}

/* A webhook may have mended the policy. A pod that shows none comes from a snapshot without it. */
static bool pods_have_cluster_dns(const struct work *work)
{
	EACH(task, work->tasks)
		if (!task->pod || !task->pod->spec->dns_policy || pod_uses_node_dns(task->pod->spec))
			return false;
	return work->tasks.count;
}

static void warn_of_sidecars(struct inquiry *inquiry)
{
	EACH(task, inquiry->work->tasks)
		if (injected_sidecar(task->shape->spec) && !inquiry->diagnosis->causes.count)
			add_warning(inquiry, "sidecar-injected",
			            "its pods have a %s sidecar, which can block %s and keep them from ending",
			            injected_sidecar(task->shape->spec),
			            job_is_mpi(inquiry->work->job) ? "ssh" : "their connections");
}

/* The id to warn under, or NULL where the cluster knows better than the rule. */
static const char *warning_id(const struct work *work, const struct flaw *flaw)
{
	if (text_equal(flaw->rule, "istio-sidecar"))
		return has_real_pods(work) ? NULL : "sidecar-injected";
	return text_equal(flaw->rule, "no-cluster-dns") && pods_have_cluster_dns(work) ? NULL
	                                                                               : flaw->rule;
}

void warn_of_launch(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	warn_of_sidecars(inquiry);
	if (work->job->state == JOB_SUCCEEDED || controller_of(inquiry->world, work->job)->stranger)
		return;
	const struct job_flaws *flaws = job_flaws(inquiry->world, work->job);
	EACH_AT(flaw, flaws->at_launch) {
		const char *id = warning_id(work, flaw);
		struct warning *warning = id ? add_warning(inquiry, id, "%s", flaw->message) : NULL;
		if (warning)
			PUSH(inquiry->arena, warning->details, say(inquiry, "%s", flaw->hint));
	}
}
