/* Remedies that touch other work. None of them ends anything that runs. */

#include "core/text.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/operator/installation.h"
#include "rules/pod/startup.h"

/* How the work gives back its place in a queue and is kept; no target if it cannot. */
static struct edit suspension_of(struct inquiry *inquiry, const struct work *work)
{
	struct arena *arena = inquiry->arena;
	const struct workload *workload = work->applicant ? work->applicant->workload : NULL;
	/* Kueue would resume a job that it manages. */
	if (workload)
		return (struct edit){EDIT_SUSPEND, &workload->meta, "/spec/active",
		                     node_new_boolean(arena, false)};
	if (!work->job || work->applicant)
		return (struct edit){0};
	if (work->job->api == JOB_VOLCANO)
		return (struct edit){.action = EDIT_SUSPEND, .target = work->subject};
	const struct controller *controller = controller_of(inquiry->world, work->job);
	if (!operator_has(controller->project, controller->release, CAN_SUSPEND))
		return (struct edit){0};
	return (struct edit){EDIT_SUSPEND, work->subject, "/spec/runPolicy/suspend",
	                     node_new_boolean(arena, true)};
}

struct edit setting_aside(struct inquiry *inquiry, const struct work *work)
{
	if (work_is_leftover(inquiry->world, work))
		return (struct edit){.action = EDIT_DELETE, .target = work->subject};
	if (work->subject->proposed || work->subject->deleting ||
	    (work->started != NOT_STARTED && !startup_trouble(work).reason) ||
	    count_running_pods(work) || (work->job && work->job->state >= JOB_SUCCEEDED))
		return (struct edit){0};
	return suspension_of(inquiry, work);
}

void propose_removal(struct inquiry *inquiry, struct cause *cause, double units)
{
	struct remedy remedy = {.actor = BY_ADMINISTRATOR};
	string_list leftovers = {0}, stuck = {0}, parts = {0};
	EACH_AT(holder, cause->holders) {
		if (!holder->setting_aside.target || (remedy.edits.count && units <= 0))
			continue;
		units -= holder->amount;
		PUSH(inquiry->arena, remedy.edits, holder->setting_aside);
		string_list *names = holder->setting_aside.action == EDIT_DELETE ? &leftovers : &stuck;
		PUSH(inquiry->arena, *names, holder->title);
	}
	if (leftovers.count)
		PUSH(inquiry->arena, parts,
		     say(inquiry, "delete the leftover %s",
		         text_join(inquiry->arena, leftovers, " and ", 3)));
	if (stuck.count)
		PUSH(inquiry->arena, parts,
		     say(inquiry, "suspend %s, which can never start",
		         text_join(inquiry->arena, stuck, " and ", 3)));
	remedy.summary = text_join(inquiry->arena, parts, ", and ", parts.count);
	if (remedy.edits.count)
		PUSH(inquiry->arena, cause->remedies, remedy);
}
