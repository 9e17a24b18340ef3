#include "kubectl-mpijob/diagnose/stages/steps.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "core/objects/runtimes.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "rules/kube_scheduler/profiles.h"
#include "rules/model/startup.h"
#include "rules/operator/installation.h"
#include "rules/operator/reports.h"
#include "rules/operator/steps.h"

static void propose_reference(struct findings *findings, struct cause *cause, const char *field,
                              const char *value)
{
	const struct job *job = findings->job_state->job;
	add_edit(findings,
	         add_remedy(findings, cause, BY_OWNER,
	                    "submit it again with the %s \"%s\" in runtimeRef", field, value),
	         EDIT_RESUBMIT, &job->meta,
	         pointer_below(findings->arena, job->type->runtime->reference, field),
	         node_new_string(findings->arena, value));
}

static bool note_unread_runtime(struct findings *findings, enum kind kind)
{
	struct refusal reported;
	was_read(findings, &findings->diagnosis->unread, kind, kind == KIND_CLUSTER_RUNTIME);
	if (find_reported_unbuilt(findings->world, findings->job_state, &reported)) {
		struct cause *cause =
			add_cause(findings, &reported, "%s reports that it cannot build the job",
		              controller_of(findings->world, findings->job_state->job)->name);
		add_detail(findings, cause, "%s", reported.report);
		add_remedy(findings, cause, BY_OWNER,
		           "mend what that message names, and submit the job again");
	}
	return close_gate(findings, 0);
}

bool lack_runtime(struct findings *findings, const struct refusal *refusal)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	const struct job *job = findings->job_state->job;
	const char *name = job->runtime.name, *namespace = job->meta.namespace;
	enum kind kind = job_runtime_kind(job);
	if (!snapshot_lacks_runtime(snapshot, job))
		return note_unread_runtime(findings, kind);
	struct cause *cause = add_cause(findings, refusal, "its runtime, %s \"%s\", does not exist",
	                                job->runtime.kind, name);
	enum kind other = other_runtime_kind(kind);
	const char *near =
		kind == KIND_COUNT ? NULL : snapshot_near_name(snapshot, kind, namespace, name);
	if (snapshot_find(snapshot, other, namespace, name)) {
		add_detail(findings, cause, "there is a %s of that name", kind_info(other)->name);
		propose_reference(findings, cause, "kind", kind_info(other)->name);
	} else if (near) {
		propose_reference(findings, cause, "name", near);
	} else {
		add_remedy(findings, cause, BY_OWNER,
		           "create the runtime, or submit it again with one of these")
			->command = say(findings, "%s get %s", findings->question->kubectl,
		                    kind_resource(findings->arena, KIND_CLUSTER_RUNTIME));
	}
	return close_gate(findings, 0);
}

bool examine_steps(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	if (job_state->job && job_state->job->has_exclusive_placement)
		add_gap(findings, &findings->diagnosis->unmodelled,
		        "its exclusive placement in topology domains is not modelled", NULL);
	struct step_wait wait = find_step_wait(findings->world, job_state);
	if (!wait.task)
		return true;
	const struct pod *pod = wait.task->pod;
	struct cause *cause =
		add_cause(findings, &wait.refusal, "\"%s\" is created once \"%s\" %s", wait.role->name,
	              wait.awaited->name, wait.awaits_end ? "has ended" : "is Ready");
	cause->heading =
		say(findings, "pod %s was placed %s ago%s", pod->meta.name,
	        age_text(findings->arena, findings->world->snapshot->time - pod_placed_at(pod)),
	        wait.awaits_end ? "" : ", runs, and is not Ready");
	if (wait.failed_probe)
		add_detail(findings, cause, "%s", wait.failed_probe->message);
	add_remedy(findings, cause, BY_OWNER,
	           wait.awaits_end ? "see how far it has come" : "check the readiness probe")
		->command =
		command_on(findings->question, wait.awaits_end ? "logs" : "describe", &pod->meta);
	return close_gate(findings, wait.refusal.waiver);
}

static bool ignores_group(struct findings *findings, const struct role *role)
{
	const char *name = text_or(role->spec->scheduler_name, "default-scheduler");
	if (findings->job_state->job->own_group == OWN_VOLCANO_GROUP)
		return text_equal(name, "default-scheduler");
	struct kube_profile profile = find_kube_profile(findings->world, name);
	return profile.kind <= PROFILE_SECOND && profile.coscheduling <= PLUGIN_UNLIKELY;
}

void warn_of_unused_group(struct findings *findings)
{
	const struct job *job = findings->job_state->job;
	if (!job || !job->own_group)
		return;
	bool is_volcanos = job->own_group == OWN_VOLCANO_GROUP;
	EACH_AT(role, job->roles) {
		if (!ignores_group(findings, role))
			continue;
		struct warning *warning =
			add_warning(findings, "gang-scheduling-off",
		                "its runtime asks for a gang, but the pods of \"%s\" go to %s, which %s",
		                role->name, text_or(role->spec->scheduler_name, "default-scheduler"),
		                is_volcanos ? say(findings, "ignores that and the limits of queue \"%s\"",
		                                  text_or(job->policy.queue, "default"))
		                            : "is not known to run coscheduling");
		if (warning)
			PUSH(findings->arena, warning->details,
			     say(findings, "set schedulerName to %s in each pod spec of %s \"%s\"",
			         is_volcanos ? "volcano" : "that of scheduler-plugins", job->runtime.kind,
			         job->runtime.name));
		return;
	}
}

void propose_starting_together(struct findings *findings, struct cause *cause)
{
	const struct job *job = findings->job_state->job;
	struct remedy remedy = {.actor = BY_OWNER,
	                        .summary = "submit it again with every step created at once"};
	EACH_AT(role, job->roles) {
		/* What waits for data must not start without it. */
		if (role->awaits_end_of.count) {
			struct remedy *other =
				add_remedy(findings, cause, BY_OWNER, "submit it again with no gang");
			add_edit(findings, other, EDIT_RESUBMIT, &job->meta, "/spec/podGroupPolicy", NULL);
			return;
		}
		if (role->depends_on.count)
			add_edit(findings, &remedy, EDIT_RESUBMIT, &job->meta,
			         say(findings, "/spec/%s/%td/dependsOn", job->type->role_list,
			             role - job->roles.items),
			         NULL);
	}
	add_edit(findings, &remedy, EDIT_RESUBMIT, &job->meta, "/spec/startupPolicy", NULL);
	PUSH(findings->arena, cause->remedies, remedy);
}
