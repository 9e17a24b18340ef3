#include "kubectl-mpijob/diagnose/name_taken.h"

#include "core/text.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/operator/installation.h"

static void propose_renaming(struct inquiry *inquiry, struct cause *cause)
{
	add_remedy(inquiry, cause, BY_OWNER, "submit the job under another name");
}

void add_name_taken_cause(struct inquiry *inquiry, const struct object *namesake)
{
	const struct object *job = inquiry->work->subject;
	const struct owner *owner = namesake->owner;
	const struct work *holder = world_work_of(inquiry->world, namesake);
	const char *title = object_title(inquiry->arena, namesake);
	bool is_inherited = owner && kind_named(owner->api_version, owner->kind) == job->kind &&
	                    text_equal(owner->name, job->name);
	struct cause *cause = add_cause(
		inquiry, CAUSE_POD_REJECTED, STAGE_OPERATOR, object_reference(inquiry->arena, namesake),
		NULL, "%s already exists and %s, so %s cannot create its own", title,
		is_inherited ? "is left from an earlier job of this name" : "is not this job's",
		controller_of(inquiry->world, inquiry->work->job)->name);
	cause->is_passing = (is_inherited || namesake->deleting) &&
	                    inquiry->world->snapshot->time - job->created < PATIENCE_SECONDS;
	cause->is_permanent = !cause->is_passing;
	if (is_inherited)
		add_detail(inquiry, cause, "the garbage collector %s",
		           cause->is_passing ? "should soon remove it" : "has not removed it");
	note_back_off(inquiry, cause);
	if (is_inherited && !namesake->deleting && !(holder && count_running_pods(holder))) {
		struct remedy *remedy =
			add_remedy(inquiry, cause, BY_OWNER, "delete the leftover %s", title);
		add_edit(inquiry, remedy, EDIT_DELETE, namesake, NULL, NULL);
		edit_retry(inquiry, remedy);
	}
	propose_renaming(inquiry, cause);
}

void report_name_taken(struct inquiry *inquiry, const struct event *event)
{
	struct cause *cause =
		add_cause(inquiry, CAUSE_POD_REJECTED, STAGE_OPERATOR, subject_reference(inquiry), NULL,
	              "%s reports that an object which is not this job's has a name that it needs",
	              controller_of(inquiry->world, inquiry->work->job)->name);
	add_detail(inquiry, cause, "%s", event->message);
	cause->is_reported = true;
	cause->is_passing =
		inquiry->world->snapshot->time - inquiry->work->subject->created < PATIENCE_SECONDS;
	cause->is_permanent = !cause->is_passing;
	note_back_off(inquiry, cause);
	struct remedy *remedy = add_remedy(inquiry, cause, BY_OWNER,
	                                   "once that object is gone, have the operator try again");
	edit_retry(inquiry, remedy);
	remedy->is_unverifiable = true;
	propose_renaming(inquiry, cause);
}
