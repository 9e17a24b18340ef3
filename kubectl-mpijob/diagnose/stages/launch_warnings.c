/* What would go wrong once the pods run, which no verdict on starting them covers. */

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/warnings.h"
#include "rules/model/startup.h"
#include "rules/operator/flaws.h"

static bool has_real_pods(const struct job_state *job_state)
{
	EACH(task, job_state->tasks)
		if (task->pod)
			return true;
	return false;
}

/* A webhook may have mended the policy. A pod that shows none comes from a snapshot without it. */
static bool pods_have_cluster_dns(const struct job_state *job_state)
{
	EACH(task, job_state->tasks)
		if (!task->pod || !task->pod->spec->dns_policy || pod_uses_node_dns(task->pod->spec))
			return false;
	return job_state->tasks.count;
}

static void warn_of_sidecars(struct findings *findings)
{
	EACH(task, findings->job_state->tasks)
		if (injected_sidecar(task->shape->spec) && !findings->diagnosis->causes.count)
			add_warning(findings, "sidecar-injected",
			            "its pods have a %s sidecar, which can block %s and keep them from ending",
			            injected_sidecar(task->shape->spec),
			            job_has_launcher(findings->job_state->job) ? "ssh" : "their connections");
}

/* The id to warn under, or NULL where the cluster knows better than the rule. */
static const char *warning_id(const struct job_state *job_state, const struct flaw *flaw)
{
	if (text_equal(flaw->rule, "istio-sidecar"))
		return has_real_pods(job_state) ? NULL : "sidecar-injected";
	return text_equal(flaw->rule, "no-cluster-dns") && pods_have_cluster_dns(job_state)
	           ? NULL
	           : flaw->rule;
}

void warn_of_launch(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	warn_of_sidecars(findings);
	if (job_state->job->state == JOB_SUCCEEDED ||
	    controller_of(findings->world, job_state->job)->stranger)
		return;
	const struct job_flaws *flaws = job_flaws(findings->world, job_state->job);
	EACH_AT(flaw, flaws->at_launch) {
		const char *id = warning_id(job_state, flaw);
		struct warning *warning = id ? add_warning(findings, id, "%s", flaw->message) : NULL;
		if (warning)
			PUSH(findings->arena, warning->details, say(findings, "%s", flaw->hint));
	}
}
