#include "kubectl-mpijob/diagnose/stages/name_taken.h"

#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "rules/operator/refusals.h"

static void propose_renaming(struct findings *findings, struct cause *cause)
{
	add_remedy(findings, cause, BY_OWNER, "submit the job under another name");
}

void add_name_taken_cause(struct findings *findings, const struct refusal *refusal,
                          const struct object *namesake)
{
	const struct job_state *holder = world_job_of(findings->world, namesake);
	const char *title = object_title(findings->arena, namesake);
	bool is_inherited = namesake_is_inherited(findings->job_state, namesake);
	struct cause *cause =
		add_cause(findings, refusal, "%s already exists and %s, so %s cannot create its own", title,
	              is_inherited ? "is left from an earlier job of this name" : "is not this job's",
	              controller_of(findings->world, findings->job_state->job)->name);
	if (is_inherited)
		add_detail(findings, cause, "the garbage collector %s",
		           refusal->outlook == PASSING ? "should soon remove it" : "has not removed it");
	note_back_off(findings, cause);
	if (is_inherited && !namesake->deleting && !(holder && count_running_pods(holder))) {
		struct remedy *remedy =
			add_remedy(findings, cause, BY_OWNER, "delete the leftover %s", title);
		add_edit(findings, remedy, EDIT_DELETE, namesake, NULL, NULL);
		edit_retry(findings, remedy);
	}
	propose_renaming(findings, cause);
}

void report_name_taken(struct findings *findings, const struct refusal *refusal)
{
	struct cause *cause =
		add_cause(findings, refusal,
	              "%s reports that an object which is not this job's has a name that it needs",
	              controller_of(findings->world, findings->job_state->job)->name);
	add_detail(findings, cause, "%s", refusal->report);
	note_back_off(findings, cause);
	struct remedy *remedy = add_remedy(findings, cause, BY_OWNER,
	                                   "once that object is gone, have the operator try again");
	edit_retry(findings, remedy);
	remedy->is_unverifiable = true;
	propose_renaming(findings, cause);
}
