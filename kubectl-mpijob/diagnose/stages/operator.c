/* The operator stage: whether the job's controller creates its group and its pods. */

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/name_taken.h"
#include "kubectl-mpijob/diagnose/stages/namespace_quota.h"
#include "kubectl-mpijob/diagnose/stages/placement.h"
#include "kubectl-mpijob/diagnose/stages/stages.h"
#include "kubectl-mpijob/diagnose/stages/steps.h"
#include "kubectl-mpijob/diagnose/stages/webhook_down.h"
#include "rules/operator/refusals.h"
#include "rules/operator/reports.h"
#include "rules/volcano/refusals.h"

/* Each kind that is enabled must have its CRD, or the operator does not start. */
static bool can_be_enabled(const struct findings *findings, const struct controller *controller,
                           enum kind kind)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	const struct job_type *type = job_types[kind];
	enum answer served = snapshot_serves(snapshot, kind, NULL);
	return type->project == controller->project &&
	       release_has_job_type(controller->release, type) &&
	       (served == ANSWER_YES || (served == ANSWER_UNKNOWN && snapshot->assembled));
}

static void note_missing_version(struct findings *findings, struct cause *cause,
                                 const struct controller *controller, const struct job_type *shared)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	enum kind kind = kind_of_type(shared);
	if (!component_deployment(snapshot, controller_component(shared->sibling->project)) ||
	    snapshot_serves(snapshot, kind, shared->version) != ANSWER_NO ||
	    !deployment_handles(findings->arena, controller->deployment, kind))
		return;
	add_detail(findings, cause, "%s has the %s CRD, without the %s that %s needs in order to start",
	           project_name(shared->sibling->project), shared->kind.name, shared->version,
	           controller->name);
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR, "start %s without %ss",
	                                   controller->name, shared->kind.name);
	for (enum kind other = 0; kind_is_job(other); other++)
		if (can_be_enabled(findings, controller, other))
			edit_flags(findings, remedy, controller->deployment,
			           say(findings, "--enable-scheme=%s", kind_word(findings->arena, other)));
}

static void note_crd_clash(struct findings *findings, struct cause *cause,
                           const struct controller *controller)
{
	const struct job_type *rival = findings->job_state->job->type->sibling;
	if (!controller->deployment && rival &&
	    component_deployment(findings->world->snapshot, controller_component(rival->project)))
		add_detail(findings, cause, "%s is installed, but it runs only %s %ss",
		           project_name(rival->project), rival->version, rival->kind.name);
	for (enum kind kind = 0; controller->deployment && kind_is_job(kind); kind++) {
		const struct job_type *shared = job_types[kind]->sibling;
		if (shared && shared->project == controller->project)
			note_missing_version(findings, cause, controller, shared);
	}
}

static void controller_down(struct findings *findings, const struct refusal *refusal,
                            const struct controller *controller)
{
	struct cause *cause = add_cause(findings, refusal,
	                                controller->deployment ? "%s has no ready replica"
	                                                       : "no Deployment in the cluster runs %s",
	                                controller->name);
	note_crd_clash(findings, cause, controller);
	if (controller->deployment)
		propose_start(findings, cause, controller->deployment);
	else
		add_remedy(findings, cause, BY_ADMINISTRATOR, "install %s",
		           project_name(controller->project));
}

static void not_watching(struct findings *findings, const struct refusal *refusal,
                         const struct controller *controller)
{
	const char *kind = kind_info(findings->job_state->subject->kind)->name;
	struct cause *cause;
	if (controller->ignores_kind) {
		cause = add_cause(findings, refusal, "the --enable-scheme flags of %s leave out %s",
		                  controller->name, kind);
		edit_flags(findings, add_remedy(findings, cause, BY_ADMINISTRATOR, "enable that kind"),
		           controller->deployment, say(findings, "--enable-scheme=%s", kind));
		return;
	}
	cause = add_cause(findings, refusal, "%s watches only namespace \"%s\"", controller->name,
	                  controller->watches);
	add_remedy(findings, cause, BY_OWNER, "submit the job in namespace \"%s\"",
	           controller->watches);
	edit_flags(findings,
	           add_remedy(findings, cause, BY_ADMINISTRATOR, "have it watch every namespace"),
	           controller->deployment, "--namespace=");
}

static void foreign_manager(struct findings *findings, const struct refusal *refusal,
                            const struct hold *hold)
{
	const struct job *job = findings->job_state->job;
	struct cause *cause =
		add_cause(findings, refusal, "its managedBy is \"%s\", and the operator runs only \"%s\"",
	              job->managed_by, hold->name);
	add_edit(findings, add_remedy(findings, cause, BY_OWNER, "submit it again without managedBy"),
	         EDIT_RESUBMIT, &job->meta, job->type->paths.managed_by, NULL);
}

static void group_api_missing(struct findings *findings, const struct refusal *refusal,
                              const struct controller *controller, const struct hold *hold)
{
	struct cause *cause = add_cause(
		findings, refusal, "the gang flag of %s needs %s, which the cluster does not serve",
		controller->name, hold->name);
	bool meant_volcano =
		controller->gang == GANG_COSCHEDULING && controller->deployment &&
		snapshot_serves(findings->world->snapshot, KIND_POD_GROUP, NULL) == ANSWER_YES;
	if (meant_volcano) {
		add_detail(findings, cause,
		           "any name but \"volcano\" means scheduler-plugins, and it has \"%s\"",
		           controller->gang_scheduler_name);
		edit_flags(findings, add_remedy(findings, cause, BY_ADMINISTRATOR, "have it use Volcano"),
		           controller->deployment, controller_gang_flag(controller));
	} else {
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "install that scheduler, or remove the operator's gang flag");
	}
}

static void pod_invalid(struct findings *findings, const struct refusal *refusal)
{
	const struct flaw *flaw = &job_flaws(findings->world, findings->job_state->job)->pod_refusal;
	struct cause *cause = add_cause(findings, refusal, "%s", flaw->message);
	cause->heading =
		say(findings, "the API server refuses its pods; see explain %s", refusal->rule);
	propose_lint(findings, cause, flaw->hint);
}

static bool examine_hold(struct findings *findings, const struct controller *controller,
                         const struct hold *hold)
{
	gap_list *unread = &findings->diagnosis->unread;
	struct refusal refusal = hold_refusal(findings->world, findings->job_state);
	switch (hold->reason) {
	case HOLD_RUNS_ELSEWHERE:
		add_gap(findings, unread, "the worker cluster that MultiKueue runs it on",
		        "run diagnose there, with --context");
		break;
	case HOLD_WEBHOOK_DOWN:
		return refuse_for_webhook(findings, &refusal, &hold->webhook);
	case HOLD_NAME_TAKEN:
		add_name_taken_cause(findings, &refusal, hold->namesake);
		break;
	case HOLD_FOREIGN_MANAGER:
		foreign_manager(findings, &refusal, hold);
		break;
	case HOLD_CONTROLLER_DOWN:
		controller_down(findings, &refusal, controller);
		break;
	case HOLD_NOT_WATCHING:
		not_watching(findings, &refusal, controller);
		was_read(findings, unread, KIND_DEPLOYMENT, true);
		break;
	case HOLD_GROUP_API_MISSING:
		group_api_missing(findings, &refusal, controller, hold);
		break;
	case HOLD_POD_INVALID:
		pod_invalid(findings, &refusal);
		break;
	case HOLD_QUOTA_UNSTATED:
		add_unstated_cause(findings, &refusal, hold);
		was_read(findings, unread, KIND_LIMIT_RANGE, false);
		break;
	case HOLD_CLAIM_MISSING:
		add_missing_object_cause(findings, &refusal, &claim_filter, "spec.volumes");
		break;
	case HOLD_OBJECT_QUOTA:
		add_object_quota_cause(findings, &refusal, hold);
		break;
	case HOLD_QUOTA:
		add_quota_cause(findings, &refusal, hold);
		break;
	default:
		return true;
	}
	return close_gate(findings, refusal.waiver);
}

static bool was_refused(struct findings *findings, const struct controller *controller)
{
	struct creation_report report = creation_report(findings->world, findings->job_state);
	if (!report.reason)
		return false;
	if (report.reason == REPORTS_NAME_TAKEN) {
		report_name_taken(findings, &report.refusal);
		return true;
	}
	struct cause *cause = add_cause(findings, &report.refusal,
	                                report.reason == REPORTS_FORBIDDEN
	                                    ? "the RBAC of %s forbids it to create the pods"
	                                    : "%s reports that its pods are refused",
	                                controller->name);
	add_detail(findings, cause, "%s", report.refusal.report);
	if (report.reason == REPORTS_FORBIDDEN)
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "bind the operator's ClusterRole to its service account again");
	else if (cause->id == CAUSE_WEBHOOK_DOWN)
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "bring back the webhook that the message names");
	else
		add_remedy(findings, cause, BY_OWNER,
		           "mend what that message names, and submit the job again");
	return true;
}

static bool lacks_real_pods(const struct job_state *job_state)
{
	EACH(task, job_state->tasks)
		if (!task->pod)
			return true;
	return !job_state->tasks.count || job_state->hold;
}

static bool examine_creation(struct findings *findings, const struct controller *controller)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	const struct job_state *job_state = findings->job_state;
	const struct gang *gang = job_own_gang(job_state);
	bool has_acted = gang && !gang->group->meta.proposed;
	if (!job_state->subject->proposed && !was_read(findings, &diagnosis->unread, KIND_POD, false) &&
	    !job_state->tasks.count && !job_state->hold)
		return close_gate(findings, 0);
	if (controller->installed == ANSWER_UNKNOWN && !has_acted &&
	    was_read(findings, &diagnosis->unread, KIND_DEPLOYMENT, true))
		add_gap(findings,
		        gang_scheduler_of(findings->world, job_state) ? &diagnosis->unmodelled
		                                                      : &diagnosis->unread,
		        say(findings, "the Deployment of %s", controller->name), NULL);
	else if (!gang_scheduler_of(findings->world, job_state) && controller->deployment)
		add_gap(findings, &diagnosis->unread,
		        say(findings, "the gang flag of %s, which a shell or a variable hides",
		            controller->name),
		        NULL);
	was_read(findings, &diagnosis->unmodelled, KIND_RESOURCE_QUOTA, false);
	if (job_state->hold && !examine_hold(findings, controller, job_state->hold))
		return false;
	bool would_create =
		job_state->tasks.count && !job_state->tasks.items[job_state->tasks.count - 1]->pod;
	if (would_create && was_refused(findings, controller))
		return close_gate(findings, 0);
	return true;
}

static void note_children(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	const struct gang *gang = job_own_gang(job_state);
	size_t real = 0;
	EACH(task, job_state->tasks)
		real += task->pod && task->state != TASK_FAILED;
	int64_t wanted = job_pod_count(job_state->job);
	enum hold_reason hold = job_state->hold ? job_state->hold->reason : HOLD_NONE;
	if (hold == HOLD_QUEUE_MISSING || hold == HOLD_QUEUE_CLOSED)
		add_note(findings, STAGE_OPERATOR,
		         "running, but Volcano's webhook refuses what it creates");
	else if (!real && (!gang || gang->group->meta.proposed))
		add_note(findings, STAGE_OPERATOR, "will create %s%" PRId64 " pod%s",
		         gang ? "a PodGroup and " : "", wanted, plural((size_t)wanted));
	else if (!real)
		add_note(findings, STAGE_OPERATOR,
		         "PodGroup \"%s\"; the pods are created once it is enqueued",
		         gang->group->meta.name);
	else
		add_note(findings, STAGE_OPERATOR, "%s%zu of %" PRId64 " pod%s",
		         gang ? say(findings, "PodGroup \"%s\", ", gang->group->meta.name) : "", real,
		         wanted, plural((size_t)wanted));
}

/* Pods that name Volcano and no group wait for its controller to give them one. */
static bool examine_grouping(struct findings *findings)
{
	struct ungrouped ungrouped = find_ungrouped(findings->world, findings->job_state);
	if (ungrouped.reason != GROUPER_IS_DOWN)
		return true;
	struct cause *cause =
		add_cause(findings, &ungrouped.refusal,
	              "Volcano's controller has no ready replica, so its pods get no PodGroup");
	propose_start(findings, cause, findings->world->volcano->controller);
	return close_gate(findings, ungrouped.refusal.waiver);
}

bool examine_operator(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	if (job_state->job && lacks_real_pods(job_state) &&
	    !examine_creation(findings, controller_in_turn(findings->world, job_state->job)))
		return false;
	if (!examine_grouping(findings) || !examine_steps(findings))
		return false;
	if (job_state->job &&
	    (gang_scheduler_of(findings->world, job_state) || !lacks_real_pods(job_state)))
		note_children(findings);
	return true;
}
