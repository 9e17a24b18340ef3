#include "rules/volcano/reports.h"

#include "core/base/text.h"
#include "rules/volcano/usage.h"

static const struct report_row refusals[] = {
	{.phrase = "queue resource quota insufficient",
     .cause = CAUSE_QUEUE_CAPABILITY,
     .resource_after = ": insufficient "},
	{.phrase = "resource quota insufficient", .cause = CAUSE_NAMESPACE_QUOTA},
	{.phrase = "resource in cluster is overused",
     .cause = CAUSE_CLUSTER_OVERCOMMITTED,
     .resource_after = ": overused "},
	{0},
};

const struct event *enqueue_event(struct world *world, const struct job_state *job_state)
{
	const struct event *newest = NULL;
	for (const struct report_row *row = refusals; row->phrase; row++) {
		const struct event *event = latest_event(world, job_state, "Unschedulable", row->phrase);
		if (event && (!newest || event->last_seen > newest->last_seen))
			newest = event;
	}
	return newest;
}

bool reported_enqueue_refusal(struct world *world, const struct job_state *job_state,
                              const struct gang *gang, struct refusal *refusal)
{
	const struct event *event =
		text_equal(gang->group->phase, "Pending") ? enqueue_event(world, job_state) : NULL;
	if (!event)
		return false;
	*refusal = reported_refusal(world, job_state, STAGE_ENQUEUE,
	                            find_report(refusals, event->message), event->message);
	if (refusal->cause == CAUSE_QUEUE_CAPABILITY)
		refusal->object = (struct object_name){KIND_QUEUE, gang_queue(world, gang)};
	return true;
}
