/* The start stage: pods that are on their nodes and do not run. */

#include "kubectl-mpijob/diagnose/stages/start.h"
#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/remedies/launch.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/launch.h"
#include "kubectl-mpijob/diagnose/stages/stages.h"
#include "rules/model/startup.h"
#include "rules/operator/pod_waits.h"

static const char *image_of(const struct pod *pod, const struct container_state *state)
{
	container_span containers = state->is_init ? pod->spec->init_containers : pod->spec->containers;
	EACH_AT(container, containers)
		if (text_equal(container->name, state->name))
			return text_or(container->image, "");
	return "";
}

static void propose_logs(struct findings *findings, struct cause *cause, const struct pod *pod,
                         const struct container_state *state)
{
	const char *command = command_on(findings->question, "logs", &pod->meta);
	if (state)
		command = say(findings, "%s -c %s%s", command, shell_word(findings->arena, state->name),
		              text_equal(state->state, "waiting") ? " --previous" : "");
	add_remedy(findings, cause, BY_OWNER, "read the log")->command = command;
}

static const char *ending_text(struct findings *findings, const struct container_state *state)
{
	const char *reason =
		text_equal(state->state, "terminated") ? state->reason : state->last_reason;
	return text_equal(reason, "OOMKilled") ? "it ran out of memory"
	                                       : say(findings, "exit code %d", (int)state->exit_code);
}

static struct cause *describe_trouble(struct findings *findings,
                                      const struct startup_trouble *trouble)
{
	const struct pod *pod = trouble->task->pod;
	const struct container_state *state = trouble->state;
	struct refusal refusal = startup_refusal(findings->job_state, trouble);
	const char *noun = task_noun(findings, trouble->task);
	struct cause *cause;
	switch (trouble->reason) {
	case STARTUP_IMAGE:
		cause = add_cause(findings, &refusal, "the %s's image \"%s\" cannot be pulled", noun,
		                  image_of(pod, state));
		add_remedy(
			findings, cause, BY_OWNER,
			"correct the image's name or tag, or add imagePullSecrets, and submit the job again");
		return cause;
	case STARTUP_CONFIGURATION:
		cause = add_cause(findings, &refusal, "the %s's container cannot start: %s", noun,
		                  text_or(state->message, state->reason));
		add_remedy(findings, cause, BY_OWNER,
		           "create or correct what that names; the kubelet then tries again by itself");
		return cause;
	case STARTUP_SIDECAR_OUTLIVES:
		cause = add_cause(findings, &refusal,
		                  "the %s has ended, and its %s sidecar keeps the job from finishing", noun,
		                  injected_sidecar(pod->spec));
		propose_no_sidecar(findings, cause, injected_sidecar(pod->spec));
		return cause;
	case STARTUP_WORKER_EXITED:
		cause = add_cause(findings, &refusal,
		                  "the worker's command has ended, so mpirun has nothing to connect to");
		add_remedy(findings, cause, BY_OWNER,
		           "remove the workers' command, so that the operator's default keeps them up");
		return cause;
	case STARTUP_CRASH_LOOP:
		cause = add_cause(findings, &refusal, "the %s keeps crashing: %s, %d restart%s", noun,
		                  ending_text(findings, state), (int)state->restarts,
		                  plural((size_t)state->restarts));
		break;
	default:
		cause = add_cause(findings, &refusal, "the %s has failed: %s", noun,
		                  state ? ending_text(findings, state)
		                        : text_or(pod->reason, "it gives no reason"));
	}
	describe_unexplained(findings, cause);
	propose_logs(findings, cause, pod, state);
	if (injected_sidecar(pod->spec) && findings->job_state->job &&
	    job_has_launcher(findings->job_state->job)) {
		add_detail(findings, cause, "its %s sidecar can block ssh between the pods",
		           injected_sidecar(pod->spec));
		propose_no_sidecar(findings, cause, injected_sidecar(pod->spec));
	}
	return cause;
}

static struct cause *add_trouble(struct findings *findings, const struct startup_trouble *trouble)
{
	struct cause *cause = describe_trouble(findings, trouble);
	const struct container_state *state = trouble->state;
	cause->heading =
		say(findings, "pod %s%s%s%s", trouble->task->pod->meta.name,
	        trouble->pods > 1 ? say(findings, " and %zu more", trouble->pods - 1) : "",
	        state && state->reason ? ": " : "", text_or(state ? state->reason : NULL, ""));
	return cause;
}

static void launcher_waits(struct findings *findings, const struct pod_wait *wait)
{
	const struct pod *pod = wait->task->pod;
	bool is_unready = wait->reason == WAITS_FOR_UNREADY_POD;
	const char *container = is_unready ? NULL : running_init_container(pod)->name;
	struct cause *cause =
		is_unready ? add_cause(findings, &wait->refusal,
	                           "the launcher waits for pod %s, which runs and is not Ready",
	                           pod->meta.name)
				   : add_cause(findings, &wait->refusal,
	                           "the workers are Ready, and %s in pod %s still waits for them",
	                           container, pod->meta.name);
	if (wait->failed_probe)
		add_detail(findings, cause, "%s", wait->failed_probe->message);
	if (wait->sidecar) {
		add_detail(findings, cause, "its %s sidecar cuts init containers off from the API server",
		           wait->sidecar);
		propose_no_sidecar(findings, cause, wait->sidecar);
	}
	add_remedy(findings, cause, BY_OWNER,
	           is_unready ? "check the readiness probe" : "read the init container's log")
		->command = is_unready ? command_on(findings->question, "describe", &pod->meta)
	                           : say(findings, "%s -c %s",
	                                 command_on(findings->question, "logs", &pod->meta), container);
}

static void worker_waits(struct findings *findings, const struct pod_wait *wait)
{
	const struct task *task = wait->task;
	const struct pod *pod = task->pod;
	const char *sidecar = wait->sidecar;
	struct cause *cause = add_cause(
		findings, &wait->refusal,
		"the master runs, and pod %s has waited %s in %s for its name to resolve", pod->meta.name,
		age_text(findings->arena, findings->world->snapshot->time - pod_placed_at(pod)),
		running_init_container(pod)->name);
	if (task->role && pod_uses_node_dns(task->role->spec)) {
		add_detail(findings, cause,
		           "its hostNetwork or dnsPolicy gives it the node's DNS, which knows no Service");
		propose_cluster_dns(findings, cause);
	} else if (sidecar) {
		add_detail(findings, cause, "its %s sidecar can cut init containers off from DNS", sidecar);
		propose_no_sidecar(findings, cause, sidecar);
	}
	propose_logs(findings, cause, pod, running_init_container(pod));
}

static bool cannot_mount(struct findings *findings)
{
	struct refusal refusal;
	if (!find_setup_failure(findings->world, findings->job_state, &refusal))
		return false;
	struct cause *cause = add_cause(findings, &refusal, "pod %s cannot be set up: %s",
	                                refusal.object.name, refusal.report);
	add_remedy(findings, cause, BY_OWNER,
	           "create or correct what that names; the kubelet then tries again by itself");
	return true;
}

static bool waits_for_others(struct findings *findings)
{
	struct pod_wait wait = find_pod_wait(findings->world, findings->job_state);
	if (wait.reason == WAITS_FOR_MASTER)
		worker_waits(findings, &wait);
	else if (wait.reason)
		launcher_waits(findings, &wait);
	return wait.reason;
}

bool examine_start(struct findings *findings)
{
	struct startup_trouble trouble = startup_trouble(findings->job_state);
	bool has_run = trouble.reason >= STARTUP_CRASH_LOOP && trouble.reason != STARTUP_WORKER_EXITED;
	if (trouble.reason && !(has_run && describe_launch(findings)))
		add_trouble(findings, &trouble);
	if (trouble.reason || cannot_mount(findings) || waits_for_others(findings))
		return close_gate(findings, 0);
	return true;
}

void describe_failure(struct findings *findings)
{
	if (describe_launch(findings))
		return;
	const struct job_state *job_state = findings->job_state;
	struct startup_trouble trouble = startup_trouble(job_state);
	const char *reason = job_state->job ? text_or(job_state->job->state_reason, NULL) : NULL;
	const char *message = job_state->job ? text_or(job_state->job->state_message, NULL) : NULL;
	struct refusal failure = startup_refusal(job_state, &trouble);
	struct cause *cause =
		trouble.reason ? add_trouble(findings, &trouble)
					   : add_cause(findings, &failure, "%s", text_or(reason, "it gives no reason"));
	bool is_reason_untold = reason && trouble.reason;
	if (is_reason_untold && message)
		add_detail(findings, cause, "%s: %s", reason, message);
	else if (is_reason_untold)
		add_detail(findings, cause, "%s", reason);
	else if (message)
		add_detail(findings, cause, "%s", message);
	if (trouble.reason)
		return;
	describe_unexplained(findings, cause);
	const struct object *launcher =
		snapshot_child_job(findings->arena, findings->world->snapshot, job_state->job);
	if (job_state->tasks.count && job_state->tasks.items[0]->pod)
		propose_logs(findings, cause, job_state->tasks.items[0]->pod, NULL);
	else
		add_remedy(findings, cause, BY_OWNER,
		           "its pods are gone, and their logs with them; read its events")
			->command =
			command_on(findings->question, "describe", launcher ? launcher : job_state->subject);
}
