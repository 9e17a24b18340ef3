/* The operator stage: whether the job's controller creates its group and its pods. */

#include <inttypes.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/evidence.h"
#include "kubectl-mpijob/diagnose/name_taken.h"
#include "kubectl-mpijob/diagnose/namespace_quota.h"
#include "kubectl-mpijob/diagnose/placement.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "kubectl-mpijob/diagnose/webhook_down.h"
#include "rules/operator/reconcile.h"

/* A controller tries again at least every 17 minutes, so an older refusal is over. */
enum { REFUSAL_SECONDS = 20 * 60 };

static const char *controller_reference(const struct inquiry *inquiry,
                                        const struct controller *controller)
{
	return controller->deployment ? object_reference(inquiry->arena, &controller->deployment->meta)
	                              : NULL;
}

static void note_crd_clash(struct inquiry *inquiry, struct cause *cause,
                           const struct controller *controller)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	bool is_training = controller->project == PROJECT_TRAINING_OPERATOR;
	const struct deployment *rival = component_deployment(
		snapshot, is_training ? COMPONENT_MPI_OPERATOR : COMPONENT_TRAINING_OPERATOR);
	if (controller->project == PROJECT_VOLCANO || !rival)
		return;
	if (!controller->deployment && job_is_mpi(inquiry->work->job))
		add_detail(inquiry, cause, "%s is installed, but it runs only %s MPIJobs",
		           is_training ? "mpi-operator" : "training-operator",
		           is_training ? "v2beta1" : "v1");
	if (!controller->deployment || !is_training ||
	    snapshot_serves(snapshot, KIND_MPIJOB, "v1") != ANSWER_NO ||
	    !deployment_handles(inquiry->arena, controller->deployment, KIND_MPIJOB))
		return;
	add_detail(inquiry, cause,
	           "mpi-operator has the MPIJob CRD, without the v1 that training-operator needs in "
	           "order to start");
	struct remedy *remedy =
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "start training-operator without MPIJobs");
	edit_flags(inquiry, remedy, controller->deployment, "--enable-scheme=pytorchjob");
	edit_flags(inquiry, remedy, controller->deployment, "--enable-scheme=tfjob");
}

static struct cause *controller_down(struct inquiry *inquiry, const struct controller *controller)
{
	struct cause *cause = add_cause(inquiry, CAUSE_OPERATOR_DOWN, STAGE_OPERATOR,
	                                controller_reference(inquiry, controller), NULL,
	                                controller->deployment ? "%s has no ready replica"
	                                                       : "no Deployment in the cluster runs %s",
	                                controller->name);
	note_crd_clash(inquiry, cause, controller);
	if (controller->deployment)
		propose_start(inquiry, cause, controller->deployment);
	else
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "install %s",
		           project_name(controller->project));
	return cause;
}

static struct cause *not_watching(struct inquiry *inquiry, const struct controller *controller)
{
	const char *kind = kind_info(inquiry->work->subject->kind)->name,
			   *object = controller_reference(inquiry, controller);
	struct cause *cause;
	if (controller->ignores_kind) {
		cause = add_cause(inquiry, CAUSE_OPERATOR_NOT_WATCHING, STAGE_OPERATOR, object, NULL,
		                  "the --enable-scheme flags of %s leave out %s", controller->name, kind);
		edit_flags(inquiry, add_remedy(inquiry, cause, BY_ADMINISTRATOR, "enable that kind"),
		           controller->deployment, say(inquiry, "--enable-scheme=%s", kind));
		return cause;
	}
	cause = add_cause(inquiry, CAUSE_OPERATOR_NOT_WATCHING, STAGE_OPERATOR, object, NULL,
	                  "%s watches only namespace \"%s\"", controller->name, controller->watches);
	add_remedy(inquiry, cause, BY_OWNER, "submit the job in namespace \"%s\"", controller->watches);
	edit_flags(inquiry,
	           add_remedy(inquiry, cause, BY_ADMINISTRATOR, "have it watch every namespace"),
	           controller->deployment, "--namespace=");
	return cause;
}

static struct cause *foreign_manager(struct inquiry *inquiry, const struct hold *hold)
{
	const struct job *job = inquiry->work->job;
	struct cause *cause = add_cause(
		inquiry, CAUSE_OPERATOR_NOT_WATCHING, STAGE_OPERATOR, subject_reference(inquiry), NULL,
		"its managedBy is \"%s\", and the operator runs only \"%s\"", job->managed_by, hold->name);
	add_edit(inquiry, add_remedy(inquiry, cause, BY_OWNER, "submit it again without managedBy"),
	         EDIT_RESUBMIT, &job->meta,
	         job->api == JOB_BATCH ? "/spec/managedBy" : "/spec/runPolicy/managedBy", NULL);
	return cause;
}

static struct cause *group_api_missing(struct inquiry *inquiry, const struct controller *controller,
                                       const struct hold *hold)
{
	struct cause *cause = add_cause(
		inquiry, CAUSE_OPERATOR_DOWN, STAGE_OPERATOR, controller_reference(inquiry, controller),
		NULL, "the gang flag of %s needs %s, which the cluster does not serve", controller->name,
		hold->name);
	bool meant_volcano =
		controller->gang == GANG_COSCHEDULING && controller->deployment &&
		snapshot_serves(inquiry->world->snapshot, KIND_POD_GROUP, NULL) == ANSWER_YES;
	if (meant_volcano) {
		add_detail(inquiry, cause,
		           "any name but \"volcano\" means scheduler-plugins, and it has \"%s\"",
		           controller->gang_scheduler_name);
		edit_flags(inquiry, add_remedy(inquiry, cause, BY_ADMINISTRATOR, "have it use Volcano"),
		           controller->deployment, controller_gang_flag(controller));
	} else {
		add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		           "install that scheduler, or remove the operator's gang flag");
	}
	return cause;
}

static struct cause *pod_invalid(struct inquiry *inquiry)
{
	const struct flaw *flaw = &job_flaws(inquiry->world, inquiry->work->job)->pod_refusal;
	struct cause *cause = add_cause(inquiry, CAUSE_POD_REJECTED, STAGE_OPERATOR,
	                                subject_reference(inquiry), NULL, "%s", flaw->message);
	cause->heading = say(inquiry, "the API server refuses its pods; see explain %s", flaw->rule);
	propose_lint(inquiry, cause, flaw->hint);
	return cause;
}

static bool examine_hold(struct inquiry *inquiry, const struct controller *controller,
                         const struct hold *hold)
{
	switch (hold->reason) {
	case HOLD_RUNS_ELSEWHERE:
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        "the worker cluster that MultiKueue runs it on",
		        "run diagnose there, with --context");
		return close_gate(inquiry, 0);
	case HOLD_WEBHOOK_DOWN:
		return refuse_for_webhook(inquiry, STAGE_OPERATOR, &hold->webhook);
	case HOLD_NAME_TAKEN:
		add_name_taken_cause(inquiry, hold->namesake);
		return close_gate(inquiry, WAIVE_NAMES);
	case HOLD_FOREIGN_MANAGER:
		foreign_manager(inquiry, hold)->is_permanent = true;
		return close_gate(inquiry, WAIVE_JOB);
	case HOLD_CONTROLLER_DOWN:
		controller_down(inquiry, controller)->is_permanent = true;
		return close_gate(inquiry, WAIVE_OPERATOR);
	case HOLD_NOT_WATCHING:
		not_watching(inquiry, controller)->is_permanent =
			was_read(inquiry, &inquiry->diagnosis->unread, KIND_DEPLOYMENT, true);
		return close_gate(inquiry, WAIVE_OPERATOR);
	case HOLD_GROUP_API_MISSING:
		group_api_missing(inquiry, controller, hold)->is_permanent = true;
		return close_gate(inquiry, 0);
	case HOLD_POD_INVALID:
		pod_invalid(inquiry)->is_permanent = true;
		return close_gate(inquiry, 0);
	case HOLD_QUOTA_UNSTATED:
		add_unstated_cause(inquiry, hold)->is_permanent =
			was_read(inquiry, &inquiry->diagnosis->unread, KIND_LIMIT_RANGE, false);
		return close_gate(inquiry, WAIVE_QUOTA);
	case HOLD_CLAIM_MISSING:
		lack_claim(inquiry, "spec.volumes", hold->name);
		return close_gate(inquiry, 0);
	case HOLD_OBJECT_QUOTA:
		add_object_quota_cause(inquiry, hold);
		return close_gate(inquiry, WAIVE_QUOTA);
	case HOLD_QUOTA:
		add_quota_cause(inquiry, hold);
		return close_gate(inquiry, WAIVE_QUOTA);
	default:
		return true;
	}
}

/* Refusals by a webhook, a policy or RBAC show only in events. Those that are modelled are stale.
 */
static bool was_refused(struct inquiry *inquiry, const struct controller *controller)
{
	const struct event *event =
		latest_event(inquiry, "MPIJobFailed FailedCreate FailedCreatePod ErrResourceExists", NULL);
	const char *message = event ? event->message : NULL;
	bool is_clash = event && text_equal(event->reason, "ErrResourceExists");
	bool is_modelled = (text_contains(message, " quota: ") &&
	                    snapshot_covers(inquiry->world->snapshot, KIND_RESOURCE_QUOTA,
	                                    inquiry->work->namespace)) ||
	                   (text_contains(message, "no PriorityClass") &&
	                    snapshot_covers(inquiry->world->snapshot, KIND_PRIORITY_CLASS, NULL)) ||
	                   text_contains(message, "validatepod.volcano.sh") ||
	                   (text_contains(message, "already exists") && !is_clash);
	if (!event || is_modelled ||
	    inquiry->world->snapshot->time - event->last_seen > REFUSAL_SECONDS)
		return false;
	if (is_clash) {
		report_name_taken(inquiry, event);
		return true;
	}
	bool is_rbac = text_contains(message, "cannot create resource");
	enum cause_id id = text_contains(message, " quota: ")           ? CAUSE_NAMESPACE_QUOTA
	                   : text_contains(message, "no PriorityClass") ? CAUSE_PRIORITY_CLASS_MISSING
	                   : text_contains(message, "failed calling webhook") ? CAUSE_WEBHOOK_DOWN
	                                                                      : CAUSE_POD_REJECTED;
	struct cause *cause =
		add_cause(inquiry, id, id == CAUSE_PRIORITY_CLASS_MISSING ? STAGE_JOB : STAGE_OPERATOR,
	              subject_reference(inquiry), NULL,
	              is_rbac ? "the RBAC of %s forbids it to create the pods"
	                      : "%s reports that its pods are refused",
	              controller->name);
	add_detail(inquiry, cause, "%s", message);
	cause->is_reported = true;
	cause->is_permanent = id != CAUSE_NAMESPACE_QUOTA;
	if (is_rbac)
		add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		           "bind the operator's ClusterRole to its service account again");
	else if (id == CAUSE_WEBHOOK_DOWN)
		add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		           "bring back the webhook that the message names");
	else
		add_remedy(inquiry, cause, BY_OWNER,
		           "mend what that message names, and submit the job again");
	return true;
}

static bool lacks_real_pods(const struct work *work)
{
	EACH(task, work->tasks)
		if (!task->pod)
			return true;
	return !work->tasks.count || work->hold;
}

static bool examine_creation(struct inquiry *inquiry, const struct controller *controller)
{
	struct diagnosis *diagnosis = inquiry->diagnosis;
	const struct work *work = inquiry->work;
	const struct gang *gang = work_own_gang(work);
	bool has_acted = gang && !gang->group->meta.proposed;
	if (!work->subject->proposed && !was_read(inquiry, &diagnosis->unread, KIND_POD, false) &&
	    !work->tasks.count && !work->hold)
		return close_gate(inquiry, 0);
	if (controller->installed == ANSWER_UNKNOWN && !has_acted &&
	    was_read(inquiry, &diagnosis->unread, KIND_DEPLOYMENT, true))
		add_gap(inquiry,
		        gang_scheduler_of(inquiry->world, work) ? &diagnosis->doubts : &diagnosis->unread,
		        say(inquiry, "the Deployment of %s", controller->name), NULL);
	else if (!gang_scheduler_of(inquiry->world, work) && controller->deployment)
		add_gap(inquiry, &diagnosis->unread,
		        say(inquiry, "the gang flag of %s, which a shell or a variable hides",
		            controller->name),
		        NULL);
	was_read(inquiry, &diagnosis->doubts, KIND_RESOURCE_QUOTA, false);
	if (work->hold && !examine_hold(inquiry, controller, work->hold))
		return false;
	bool would_create = work->tasks.count && !work->tasks.items[work->tasks.count - 1]->pod;
	if (would_create && was_refused(inquiry, controller))
		return close_gate(inquiry, 0);
	return true;
}

static void note_children(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	const struct gang *gang = work_own_gang(work);
	size_t real = 0;
	EACH(task, work->tasks)
		real += task->pod && task->state != TASK_FAILED;
	int64_t wanted = job_pod_count(work->job);
	enum hold_reason hold = work->hold ? work->hold->reason : HOLD_NONE;
	if (hold == HOLD_QUEUE_MISSING || hold == HOLD_QUEUE_CLOSED)
		add_note(inquiry, STAGE_OPERATOR, "running, but Volcano's webhook refuses what it creates");
	else if (!real && (!gang || gang->group->meta.proposed))
		add_note(inquiry, STAGE_OPERATOR, "will create %s%" PRId64 " pod%s",
		         gang ? "a PodGroup and " : "", wanted, plural((size_t)wanted));
	else if (!real)
		add_note(inquiry, STAGE_OPERATOR,
		         "PodGroup \"%s\"; the pods are created once it is enqueued",
		         gang->group->meta.name);
	else
		add_note(inquiry, STAGE_OPERATOR, "%s%zu of %" PRId64 " pod%s",
		         gang ? say(inquiry, "PodGroup \"%s\", ", gang->group->meta.name) : "", real,
		         wanted, plural((size_t)wanted));
}

/* Pods that name Volcano and no group wait for its controller to give them one. */
static bool examine_grouping(struct inquiry *inquiry)
{
	const struct deployment *controller = inquiry->world->volcano->controller;
	EACH(task, inquiry->work->tasks) {
		if (task->gang || !volcano_sees_pending(inquiry->world, task) ||
		    task_annotation(task, VOLCANO_GROUP_ANNOTATION) || !controller ||
		    controller->ready_replicas)
			continue;
		struct cause *cause =
			add_cause(inquiry, CAUSE_OPERATOR_DOWN, STAGE_OPERATOR,
		              object_reference(inquiry->arena, &controller->meta), NULL,
		              "Volcano's controller has no ready replica, so its pods get no PodGroup");
		cause->is_permanent = true;
		propose_start(inquiry, cause, controller);
		return close_gate(inquiry, WAIVE_OPERATOR);
	}
	return true;
}

bool examine_operator(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	if (work->job && lacks_real_pods(work) &&
	    !examine_creation(inquiry, controller_of(inquiry->world, work->job)))
		return false;
	if (!examine_grouping(inquiry))
		return false;
	if (work->job && (gang_scheduler_of(inquiry->world, work) || !lacks_real_pods(work)))
		note_children(inquiry);
	return true;
}
