#include "rules/operator/reports.h"

#include "core/base/text.h"

/* A controller tries again at least every 17 minutes, so an older refusal is over. */
enum { REFUSAL_SECONDS = 20 * 60 };

static const struct report_row refusals[] = {
	{.phrase = "quota:", .cause = CAUSE_NAMESPACE_QUOTA},
	{.phrase = "no PriorityClass", .cause = CAUSE_PRIORITY_CLASS_MISSING, .outlook = PERMANENT},
	{.phrase = "failed calling webhook", .cause = CAUSE_WEBHOOK_DOWN, .outlook = PERMANENT},
	{0},
};

static const struct report_row any_other = {.cause = CAUSE_POD_REJECTED, .outlook = PERMANENT};

/* Had these still held, the model would have found them. */
static bool is_recomputed(const struct world *world, const struct job_state *job_state,
                          const struct report_row *row, const char *message)
{
	if (row->cause == CAUSE_NAMESPACE_QUOTA)
		return snapshot_covers(world->snapshot, KIND_RESOURCE_QUOTA, job_state->namespace);
	if (row->cause == CAUSE_PRIORITY_CLASS_MISSING)
		return snapshot_covers(world->snapshot, KIND_PRIORITY_CLASS, NULL);
	/* Under exclusive placement, a Job's other pods are refused until its first has a node. */
	if (job_state->job->has_exclusive_placement && message_says(message, "denied the request"))
		return true;
	return message_says(message, "validatepod.volcano.sh") ||
	       message_says(message, "already exists");
}

bool find_reported_unbuilt(struct world *world, const struct job_state *job_state,
                           struct refusal *refusal)
{
	static const struct report_row rows[] = {
		{.phrase = "denied the request", .cause = CAUSE_INVALID_JOB, .outlook = PERMANENT},
		{.phrase = "failed calling webhook", .cause = CAUSE_WEBHOOK_DOWN, .outlook = PERMANENT},
		{.phrase = "not found", .cause = CAUSE_RUNTIME_MISSING, .outlook = PERMANENT},
		{0},
	};
	const struct event *event =
		latest_event(world, job_state, job_state->job->type->refusal_event, NULL);
	const struct report_row *row = event ? find_report(rows, event->message) : NULL;
	if (!row || world->snapshot->time - event->last_seen > REFUSAL_SECONDS)
		return false;
	*refusal = reported_refusal(world, job_state, STAGE_JOB, row, event->message);
	refusal->object = name_of(job_state->subject);
	return true;
}

struct creation_report creation_report(struct world *world, const struct job_state *job_state)
{
	const char *reasons =
		arena_printf(&world->cycle, "FailedCreate FailedCreatePod ErrResourceExists %s",
	                 text_or(job_state->job->type->refusal_event, ""));
	const struct event *event = latest_event(world, job_state, reasons, NULL);
	if (!event || world->snapshot->time - event->last_seen > REFUSAL_SECONDS)
		return (struct creation_report){0};
	bool is_clash = text_equal(event->reason, "ErrResourceExists");
	const struct report_row *row = is_clash ? NULL : find_report(refusals, event->message);
	row = row ? row : &any_other;
	if (!is_clash && is_recomputed(world, job_state, row, event->message))
		return (struct creation_report){0};
	struct refusal refusal = reported_refusal(
		world, job_state, row->cause == CAUSE_PRIORITY_CLASS_MISSING ? STAGE_JOB : STAGE_OPERATOR,
		row, event->message);
	refusal.object = name_of(job_state->subject);
	if (!is_clash)
		return (struct creation_report){
			refusal, message_says(event->message, "cannot create resource") ? REPORTS_FORBIDDEN
																			: REPORTS_REFUSAL};
	if (world->snapshot->time - job_state->subject->created < PATIENCE_SECONDS)
		refusal.outlook = PASSING;
	return (struct creation_report){refusal, REPORTS_NAME_TAKEN};
}
