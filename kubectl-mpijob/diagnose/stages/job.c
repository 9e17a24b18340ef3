/* The job stage: what is wrong with the job itself, whoever would run it. */

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/commands.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/stages.h"
#include "kubectl-mpijob/diagnose/stages/steps.h"
#include "kubectl-mpijob/diagnose/stages/webhook_down.h"
#include "rules/kueue/refusals.h"
#include "rules/operator/refusals.h"

static bool refuse_invalid(struct findings *findings, const struct refusal *refusal)
{
	const struct job *job = findings->job_state->job;
	const struct flaw *flaw = &job_flaws(findings->world, job)->refusal;
	const char *refuser = flaw->stage == AT_APPLY     ? "the API server"
	                      : flaw->stage == AT_WEBHOOK ? "a webhook"
	                                                  : controller_of(findings->world, job)->name;
	struct cause *cause = add_cause(findings, refusal, "%s", flaw->message);
	cause->heading = say(findings, "refused by %s; see explain %s", refuser, refusal->rule);
	propose_lint(findings, cause, flaw->hint);
	return close_gate(findings, refusal->waiver);
}

static bool refuse_unserved(struct findings *findings, const struct refusal *refusal)
{
	const struct object *job = findings->job_state->subject;
	const struct snapshot *snapshot = findings->world->snapshot;
	struct cause *cause = add_cause(findings, refusal, "the cluster does not serve %s in %s",
	                                kind_info(job->kind)->name, job->api_version);
	const struct job_type *type = findings->job_state->job->type;
	if (type->sibling && snapshot_serves(snapshot, job->kind, NULL) == ANSWER_YES)
		add_remedy(findings, cause, BY_OWNER,
		           "convert the job to %s/%s, which the installed operator serves",
		           type->kind.group, type->sibling->version);
	else
		add_remedy(
			findings, cause, BY_ADMINISTRATOR, "install %s%s", project_name(type->project),
			version_known(type->first_release)
				? say(findings, " %s or later", version_text(findings->arena, type->first_release))
				: "");
	return close_gate(findings, refusal->waiver);
}

static bool hold_suspended(struct findings *findings, const struct refusal *refusal)
{
	const struct job *job = findings->job_state->job;
	bool is_aborted = !job->type->paths.suspend;
	struct cause *cause =
		add_cause(findings, refusal,
	              is_aborted ? "it was aborted, and stays so until it is resumed"
	                         : "it is suspended, and no queueing system will resume it");
	if (label_value(job->meta.labels, KUEUE_QUEUE_LABEL) && !is_aborted)
		add_detail(findings, cause, "its Kueue queue label does nothing: %s",
		           kueue_can_manage(findings->world->kueue->release, job)
		               ? "Kueue is not installed"
		               : say(findings, "Kueue manages %s", job->type->kueue.managed));
	if (is_aborted)
		add_edit(findings, add_remedy(findings, cause, BY_OWNER, "submit it again"), EDIT_RESUBMIT,
		         &job->meta, NULL, NULL);
	else
		add_edit(findings, add_remedy(findings, cause, BY_OWNER, "resume it"), EDIT_PATCH,
		         &job->meta, job->type->paths.suspend, node_new_boolean(findings->arena, false));
	return close_gate(findings, refusal->waiver);
}

static void propose_class(struct findings *findings, struct remedy *remedy, enum kind kind,
                          const char *missing, const char *name)
{
	const struct job *job = findings->job_state->job;
	const struct node *value = name ? node_new_string(findings->arena, name) : NULL;
	if (kind == KIND_WORKLOAD_PRIORITY_CLASS) {
		add_edit(findings, remedy, EDIT_RESUBMIT, &job->meta,
		         pointer_below(findings->arena, "/metadata/labels", KUEUE_PRIORITY_LABEL), value);
		return;
	}
	if (text_equal(job->policy.priority_class, missing))
		edit_policy(findings, remedy, job->type->paths.priority_field, value);
	EACH_AT(role, job->roles)
		if (text_equal(role->spec->priority_class, missing))
			edit_template(findings, remedy, role, "/spec/priorityClassName", value);
}

static bool lack_class(struct findings *findings, const struct refusal *refusal, bool is_for_pods)
{
	enum kind kind = refusal->object.kind;
	const char *name = refusal->object.name;
	struct arena *arena = findings->arena;
	const struct kind_info *info = kind_info(kind);
	const char *near = snapshot_near_name(findings->world->snapshot, kind, NULL, name);
	struct cause *cause =
		add_cause(findings, refusal, "%s \"%s\" does not exist", info->name, name);
	if (is_for_pods)
		note_back_off(findings, cause);
	cause->heading = is_for_pods ? "the API server refuses pods that name it"
	                             : "Kueue makes no Workload without it";
	struct remedy *remedy =
		near ? add_remedy(findings, cause, BY_OWNER, "submit it again with the class \"%s\"", near)
			 : add_remedy(findings, cause, BY_OWNER, "submit it again without the class");
	propose_class(findings, remedy, kind, name, near);
	remedy = add_remedy(findings, cause, BY_ADMINISTRATOR,
	                    "create the class, with the value that it should have");
	add_edit(
		findings, remedy, EDIT_CREATE, NULL, NULL,
		json_value(arena,
	               "{\"apiVersion\":\"%s\",\"kind\":\"%s\",\"metadata\":{\"name\":%s},\"value\":0}",
	               snapshot_api_version(arena, findings->world->snapshot, kind), info->name,
	               json_quoted(arena, name)));
	edit_retry(findings, remedy);
	return close_gate(findings, refusal->waiver);
}

static void note_validity(struct findings *findings)
{
	const struct controller *controller = controller_of(findings->world, findings->job_state->job);
	if (controller->project == PROJECT_COUNT || controller->stranger)
		return;
	add_note(findings, STAGE_JOB, "valid for %s%s%s",
	         controller->project == PROJECT_VOLCANO ? "Volcano" : controller->name,
	         controller->release_is_known ? " " : "",
	         controller->release_is_known ? version_text(findings->arena, controller->release)
	                                      : "");
}

static bool note_unmodelled_operator(struct findings *findings)
{
	const struct controller *controller = controller_of(findings->world, findings->job_state->job);
	add_gap(findings, &findings->diagnosis->unread,
	        say(findings, "%s runs this kind of job here, as under Arena; only %s is modelled",
	            controller->name, project_name(controller->project)),
	        say(findings, "see `%s`",
	            command_on(findings->question, "logs", &controller->stranger->meta)));
	return close_gate(findings, 0);
}

static bool examine_hold(struct findings *findings, const struct hold *hold)
{
	struct refusal refusal = hold_refusal(findings->world, findings->job_state);
	switch (hold->reason) {
	case HOLD_STRANGE_OPERATOR:
		return note_unmodelled_operator(findings);
	case HOLD_TOO_LARGE:
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "a job of more than %d pods is not modelled", MOST_PREDICTED_PODS),
		        NULL);
		return close_gate(findings, 0);
	case HOLD_WEBHOOK_DOWN:
		return refusal.stage != STAGE_JOB || refuse_for_webhook(findings, &refusal, &hold->webhook);
	case HOLD_RUNTIME_MISSING:
		return lack_runtime(findings, &refusal);
	case HOLD_INVALID:
		return refuse_invalid(findings, &refusal);
	case HOLD_SUSPENDED:
		return hold_suspended(findings, &refusal);
	case HOLD_PRIORITY_CLASS_MISSING:
		return lack_class(findings, &refusal, true);
	default:
		return true;
	}
}

bool examine_job(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	const struct workload_state *workload_state = job_state->workload_state;
	struct refusal refusal;
	const struct owner *sponsor = job_state->subject->sponsor;
	if (sponsor && strchr(sponsor->api_version, '.') &&
	    kind_named(sponsor->api_version, sponsor->kind) == KIND_COUNT)
		add_note(findings, STAGE_JOB, "made for %s \"%s\", which is itself not read", sponsor->kind,
		         sponsor->name);
	if (!job_state->job)
		return true;
	if (find_unserved_api(findings->world, job_state, &refusal))
		return refuse_unserved(findings, &refusal);
	if (job_state->hold && !examine_hold(findings, job_state->hold))
		return false;
	if (workload_state && workload_state->standing == WORKLOAD_PRIORITY_MISSING) {
		refusal = standing_refusal(findings->world, workload_state);
		return lack_class(findings, &refusal, false);
	}
	note_validity(findings);
	return true;
}
