/* The job stage: what is wrong with the job itself, whoever would run it. */

#include "core/text.h"
#include "kubectl-mpijob/diagnose/commands.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "kubectl-mpijob/diagnose/webhook_down.h"
#include "rules/operator/reconcile.h"

static bool refuse_invalid(struct inquiry *inquiry)
{
	const struct job *job = inquiry->work->job;
	const struct flaw *flaw = &job_flaws(inquiry->world, job)->refusal;
	const char *refuser = flaw->stage == AT_APPLY     ? "the API server"
	                      : flaw->stage == AT_WEBHOOK ? "a webhook"
	                                                  : controller_of(inquiry->world, job)->name;
	struct cause *cause = add_cause(inquiry, CAUSE_INVALID_JOB, STAGE_JOB,
	                                subject_reference(inquiry), NULL, "%s", flaw->message);
	cause->heading = say(inquiry, "refused by %s; see explain %s", refuser, flaw->rule);
	cause->is_permanent = true;
	propose_lint(inquiry, cause, flaw->hint);
	return close_gate(inquiry, 0);
}

static bool refuse_unserved(struct inquiry *inquiry)
{
	const struct object *job = inquiry->work->subject;
	const struct snapshot *snapshot = inquiry->world->snapshot;
	struct cause *cause = add_cause(
		inquiry, CAUSE_INVALID_JOB, STAGE_JOB, subject_reference(inquiry), NULL,
		"the cluster does not serve %s in %s", kind_info(job->kind)->name, job->api_version);
	cause->is_permanent = true;
	if (job->kind == KIND_MPIJOB && snapshot_serves(snapshot, KIND_MPIJOB, NULL) == ANSWER_YES)
		add_remedy(inquiry, cause, BY_OWNER,
		           "convert the job to kubeflow.org/%s, which the installed operator serves",
		           inquiry->work->job->api == JOB_MPI_V2 ? "v1" : "v2beta1");
	else
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "install %s",
		           project_name(job_project(inquiry->work->job)));
	return close_gate(inquiry, 0);
}

static bool hold_suspended(struct inquiry *inquiry)
{
	const struct job *job = inquiry->work->job;
	bool is_aborted = job->api == JOB_VOLCANO;
	struct cause *cause =
		add_cause(inquiry, CAUSE_SUSPENDED, STAGE_JOB, subject_reference(inquiry), NULL,
	              is_aborted ? "it was aborted, and stays so until it is resumed"
	                         : "it is suspended, and no queueing system will resume it");
	cause->is_permanent = true;
	if (label_value(job->meta.labels, KUEUE_QUEUE_LABEL) && !is_aborted)
		add_detail(inquiry, cause, "its Kueue queue label does nothing: %s",
		           kueue_framework(job) ? "Kueue is not installed"
		                                : "Kueue manages only v2beta1 MPIJobs");
	if (is_aborted)
		add_edit(inquiry, add_remedy(inquiry, cause, BY_OWNER, "submit it again"), EDIT_RESUBMIT,
		         &job->meta, NULL, NULL);
	else
		add_edit(inquiry, add_remedy(inquiry, cause, BY_OWNER, "resume it"), EDIT_PATCH, &job->meta,
		         job->api == JOB_BATCH ? "/spec/suspend" : "/spec/runPolicy/suspend",
		         node_new_boolean(inquiry->arena, false));
	return close_gate(inquiry, WAIVE_JOB);
}

static void propose_class(struct inquiry *inquiry, struct remedy *remedy, enum kind kind,
                          const char *missing, const char *name)
{
	const struct job *job = inquiry->work->job;
	const struct node *value = name ? node_new_string(inquiry->arena, name) : NULL;
	if (kind == KIND_WORKLOAD_PRIORITY_CLASS) {
		add_edit(inquiry, remedy, EDIT_RESUBMIT, &job->meta,
		         pointer_below(inquiry->arena, "/metadata/labels", KUEUE_PRIORITY_LABEL), value);
		return;
	}
	if (text_equal(job->policy.priority_class, missing))
		edit_policy(inquiry, remedy,
		            job->api == JOB_VOLCANO ? "priorityClassName" : "priorityClass", value);
	EACH_AT(role, job->roles)
		if (text_equal(role->spec->priority_class, missing))
			edit_template(inquiry, remedy, role, "/spec/priorityClassName", value);
}

static bool lack_class(struct inquiry *inquiry, enum kind kind, const char *name, unsigned waiver)
{
	struct arena *arena = inquiry->arena;
	const struct kind_info *info = kind_info(kind);
	const char *near = snapshot_near_name(inquiry->world->snapshot, kind, NULL, name);
	struct cause *cause = add_cause(inquiry, CAUSE_PRIORITY_CLASS_MISSING, STAGE_JOB,
	                                reference_to(inquiry, kind, name), NULL,
	                                "%s \"%s\" does not exist", info->name, name);
	cause->is_permanent = true;
	if (waiver == WAIVE_JOB)
		note_back_off(inquiry, cause);
	cause->heading = waiver == WAIVE_JOB ? "the API server refuses pods that name it"
	                                     : "Kueue makes no Workload without it";
	struct remedy *remedy =
		near ? add_remedy(inquiry, cause, BY_OWNER, "submit it again with the class \"%s\"", near)
			 : add_remedy(inquiry, cause, BY_OWNER, "submit it again without the class");
	propose_class(inquiry, remedy, kind, name, near);
	remedy = add_remedy(inquiry, cause, BY_ADMINISTRATOR,
	                    "create the class, with the value that it should have");
	add_edit(
		inquiry, remedy, EDIT_CREATE, NULL, NULL,
		json_value(arena,
	               "{\"apiVersion\":\"%s\",\"kind\":\"%s\",\"metadata\":{\"name\":%s},\"value\":0}",
	               snapshot_api_version(arena, inquiry->world->snapshot, kind), info->name,
	               json_quoted(arena, name)));
	edit_retry(inquiry, remedy);
	return close_gate(inquiry, waiver);
}

static void note_validity(struct inquiry *inquiry)
{
	const struct controller *controller = controller_of(inquiry->world, inquiry->work->job);
	if (controller->project == PROJECT_COUNT || controller->stranger)
		return;
	add_note(inquiry, STAGE_JOB, "valid for %s%s%s",
	         controller->project == PROJECT_VOLCANO ? "Volcano" : controller->name,
	         controller->release_is_known ? " " : "",
	         controller->release_is_known ? version_text(inquiry->arena, controller->release) : "");
}

static bool doubt_operator(struct inquiry *inquiry)
{
	const struct controller *controller = controller_of(inquiry->world, inquiry->work->job);
	add_gap(inquiry, &inquiry->diagnosis->unread,
	        say(inquiry, "%s runs this kind of job here, as under Arena; only %s is modelled",
	            controller->name, project_name(controller->project)),
	        say(inquiry, "see `%s`",
	            command_on(inquiry->question, "logs", &controller->stranger->meta)));
	return close_gate(inquiry, 0);
}

bool examine_job(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	const struct object *subject = work->subject;
	if (!work->job)
		return true;
	if (subject->proposed && kind_info(subject->kind)->custom &&
	    snapshot_serves(inquiry->world->snapshot, subject->kind,
	                    api_version_suffix(subject->api_version)) == ANSWER_NO)
		return refuse_unserved(inquiry);
	switch (work->hold ? work->hold->reason : HOLD_NONE) {
	case HOLD_STRANGE_OPERATOR:
		return doubt_operator(inquiry);
	case HOLD_TOO_LARGE:
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        say(inquiry, "a job of more than %d pods is not modelled", MOST_PREDICTED_PODS),
		        NULL);
		return close_gate(inquiry, 0);
	case HOLD_WEBHOOK_DOWN:
		if (work->hold->webhook.request.kind == subject->kind)
			return refuse_for_webhook(inquiry, STAGE_JOB, &work->hold->webhook);
		break;
	case HOLD_INVALID:
		return refuse_invalid(inquiry);
	case HOLD_SUSPENDED:
		return hold_suspended(inquiry);
	case HOLD_PRIORITY_CLASS_MISSING:
		return lack_class(inquiry, KIND_PRIORITY_CLASS, work->hold->name, WAIVE_JOB);
	default:
		break;
	}
	if (work->applicant && work->applicant->standing == WORKLOAD_PRIORITY_MISSING)
		return lack_class(inquiry, work->applicant->class_kind, work->applicant->class_name,
		                  WAIVE_CLASS);
	note_validity(inquiry);
	return true;
}
