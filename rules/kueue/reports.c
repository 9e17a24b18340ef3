#include "rules/kueue/reports.h"

#include "core/base/text.h"

static const struct report_row refusals[] = {
	{.phrase = "doesn't exist",
     .cause = CAUSE_QUEUE_MISSING,
     .outlook = PERMANENT,
     .meaning = "its ClusterQueue does not exist"},
	{.phrase = "is inactive",
     .cause = CAUSE_QUEUE_INACTIVE,
     .outlook = PERMANENT,
     .meaning = "its ClusterQueue is inactive"},
	{.phrase = "namespace doesn't match",
     .cause = CAUSE_NAMESPACE_NOT_SELECTED,
     .outlook = PERMANENT,
     .meaning = "its ClusterQueue does not admit this namespace"},
	{.phrase = "unavailable in ClusterQueue",
     .cause = CAUSE_RESOURCE_NOT_COVERED,
     .outlook = PERMANENT,
     .resource_after = ": resource ",
     .resource_comes_first = true,
     .meaning = "its ClusterQueue has no quota for"},
	{.phrase = "insufficient unused quota",
     .cause = CAUSE_KUEUE_QUOTA,
     .resource_after = " for ",
     .meaning = "its ClusterQueue has too little free of"},
	{.phrase = "borrowing limit for",
     .cause = CAUSE_KUEUE_QUOTA,
     .resource_after = " for ",
     .meaning = "its ClusterQueue cannot borrow enough"},
	{.phrase = "insufficient quota",
     .cause = CAUSE_KUEUE_QUOTA,
     .outlook = PERMANENT,
     .resource_after = " for ",
     .meaning = "it needs more than its ClusterQueue can ever have of"},
	{.phrase = "untolerated taint",
     .cause = CAUSE_FLAVOR_MISMATCH,
     .outlook = PERMANENT,
     .meaning = "it does not tolerate its flavor's taint"},
	{.phrase = "doesn't match node affinity",
     .cause = CAUSE_FLAVOR_MISMATCH,
     .outlook = PERMANENT,
     .meaning = "no flavor matches its node selector"},
	{.phrase = "TopologyAwareScheduling",
     .cause = CAUSE_FLAVOR_MISMATCH,
     .outlook = PERMANENT,
     .meaning = "no flavor suits its topology request"},
	{.phrase = "the requested level",
     .cause = CAUSE_FLAVOR_MISMATCH,
     .outlook = PERMANENT,
     .meaning = "no flavor has the topology level that it asks for"},
	{.phrase = "to fit",
     .cause = CAUSE_NO_TOPOLOGY_DOMAIN,
     .meaning = "no topology domain has room for it"},
	{.phrase = "PodsReady condition",
     .cause = CAUSE_HEAD_OF_LINE,
     .meaning = "another admitted Workload is not ready"},
	{0},
};

static const struct report_row about_topology[] = {
	{.phrase = "topology"},
	{.phrase = "Topology"},
	{.phrase = "the requested level"},
	{0},
};

const char *workload_message(const struct job_state *job_state)
{
	const struct workload_state *workload_state = job_state->workload_state;
	const struct condition *reserved =
		workload_state && workload_state->workload
			? object_condition(&workload_state->workload->meta, "QuotaReserved")
			: NULL;
	return reserved && text_equal(reserved->status, "False") ? text_or(reserved->message, NULL)
	                                                         : NULL;
}

struct kueue_report kueue_report(struct world *world, const struct workload_state *workload_state)
{
	const char *message = workload_message(workload_state->job_state);
	const struct report_row *row = find_report(refusals, message);
	if (!row)
		return (struct kueue_report){0};
	struct refusal refusal =
		reported_refusal(world, workload_state->job_state, STAGE_ADMISSION, row, message);
	const char *flavor =
		row->cause == CAUSE_FLAVOR_MISMATCH ? word_after(&world->cycle, message, "flavor ") : NULL;
	if (flavor)
		refusal.object = (struct object_name){KIND_RESOURCE_FLAVOR, flavor};
	else if (workload_state->local_queue)
		refusal.object =
			(struct object_name){KIND_CLUSTER_QUEUE, workload_state->local_queue->cluster_queue};
	return (struct kueue_report){refusal, row->meaning};
}

enum topology_report topology_report(const struct job_state *job_state)
{
	const char *message = workload_message(job_state);
	if (message_says(message, "TopologyAwareScheduling"))
		return TOPOLOGY_UNSUPPORTED;
	return find_report(about_topology, message) ? TOPOLOGY_NOT_PLACED : NOT_ABOUT_TOPOLOGY;
}

bool names_old_workload(const struct workload_state *workload_state)
{
	const struct workload *workload = workload_state->workload;
	const struct condition *finished = workload ? object_is(&workload->meta, "Finished") : NULL;
	return !finished || message_says(finished->message, "key=kueue.x-k8s.io/workload");
}
