/* Remedies that touch other work. None of them ends anything that runs. */

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/model/startup.h"
#include "rules/operator/installation.h"

/* How the work gives back its place in a queue and is kept; no target if it cannot. */
static struct edit suspension_of(struct findings *findings, const struct job_state *job_state)
{
	struct arena *arena = findings->arena;
	const struct workload *workload =
		job_state->workload_state ? job_state->workload_state->workload : NULL;
	/* Kueue would resume a job that it manages. */
	if (workload)
		return (struct edit){EDIT_SUSPEND, &workload->meta, "/spec/active",
		                     node_new_boolean(arena, false)};
	if (!job_state->job || job_state->workload_state)
		return (struct edit){0};
	if (job_state->job->type->editing.suspension_order)
		return (struct edit){.action = EDIT_SUSPEND, .target = job_state->subject};
	const struct controller *controller = controller_of(findings->world, job_state->job);
	if (!operator_has(controller->project, controller->release, CAN_SUSPEND))
		return (struct edit){0};
	return (struct edit){EDIT_SUSPEND, job_state->subject, job_state->job->type->paths.suspend,
	                     node_new_boolean(arena, true)};
}

struct edit setting_aside(struct findings *findings, const struct job_state *job_state)
{
	if (job_is_leftover(findings->world, job_state))
		return (struct edit){.action = EDIT_DELETE, .target = job_state->subject};
	if (job_state->subject->proposed || job_state->subject->deleting ||
	    (job_state->started != NOT_STARTED && !startup_trouble(job_state).reason) ||
	    count_running_pods(job_state) || (job_state->job && job_state->job->state >= JOB_SUCCEEDED))
		return (struct edit){0};
	return suspension_of(findings, job_state);
}

void propose_setting_aside(struct findings *findings, struct cause *cause, double units)
{
	struct remedy remedy = {.actor = BY_ADMINISTRATOR};
	string_list leftovers = {0}, stuck = {0}, parts = {0};
	EACH_AT(holder, cause->holders) {
		if (!holder->setting_aside.target || (remedy.edits.count && units <= 0))
			continue;
		units -= holder->amount;
		PUSH(findings->arena, remedy.edits, holder->setting_aside);
		string_list *names = holder->setting_aside.action == EDIT_DELETE ? &leftovers : &stuck;
		PUSH(findings->arena, *names, holder->title);
	}
	if (leftovers.count)
		PUSH(findings->arena, parts,
		     say(findings, "delete the leftover %s",
		         text_join(findings->arena, leftovers, " and ", 3)));
	if (stuck.count)
		PUSH(findings->arena, parts,
		     say(findings, "suspend %s, which can never start",
		         text_join(findings->arena, stuck, " and ", 3)));
	remedy.summary = text_join(findings->arena, parts, ", and ", parts.count);
	if (remedy.edits.count)
		PUSH(findings->arena, cause->remedies, remedy);
}
