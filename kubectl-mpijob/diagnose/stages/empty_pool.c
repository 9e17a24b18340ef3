#include "kubectl-mpijob/diagnose/stages/empty_pool.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/new_nodes.h"
#include "kubectl-mpijob/diagnose/remedies/scheduler_config.h"
#include "rules/nodes/autoscaler.h"
#include "rules/operator/reconcile.h"

static void propose_letting_it_scale(struct findings *findings, struct cause *cause,
                                     enum autoscaling autoscaling)
{
	struct remedy *remedy = propose_dropping_enqueue(
		findings, cause,
		say(findings,
	        autoscaling ? ", so that its pods are created and the autoscaler adds nodes with %s"
	                    : ", if an autoscaler is to add nodes with %s for its pods",
	        cause->resource));
	if (!remedy)
		return;
	remedy->is_unverifiable = !autoscaling;
	suppose_new_nodes(findings, remedy, cause->resource);
}

void examine_empty_pool(struct findings *findings, struct cause *cause,
                        const struct limit_refusal *refused)
{
	const struct job_state *job_state = findings->job_state;
	bool is_about_cluster = refused->refusal.cause == CAUSE_CLUSTER_OVERCOMMITTED ||
	                        (refused->origin.is_known && !refused->origin.ancestor);
	bool lacks_pods = job_state->hold && job_state->hold->reason == HOLD_GROUP_PENDING;
	bool is_empty = refused->in_cluster <= 0;
	if (!is_about_cluster || !lacks_pods || !cause->resource ||
	    !examined_scheduler(findings)->session->total_is_known)
		return;
	enum autoscaling autoscaling = cluster_autoscaling(findings->world);
	if (!is_empty && autoscaling != AUTOSCALER_SEEN)
		return;
	const char *lack = is_empty ? say(findings, "no node has %s, and ", cause->resource) : "";
	add_warning(findings, "autoscaler",
	            "%s%s cannot add nodes for it: it acts on pending pods, and none are created until "
	            "Volcano enqueues the job, which it does only once the nodes are there",
	            lack,
	            autoscaling == AUTOSCALER_SEEN
	                ? "the cluster autoscaler"
	                : "if that is a pool scaled to zero, an autoscaler in or outside the cluster");
	if (findings->in_depth)
		propose_letting_it_scale(findings, cause, autoscaling);
}
