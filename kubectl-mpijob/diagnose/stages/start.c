/* The start stage: pods that are on their nodes and do not run. */

#include "kubectl-mpijob/diagnose/stages/start.h"
#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/evidence.h"
#include "kubectl-mpijob/diagnose/stages/stages.h"
#include "rules/model/startup.h"
#include "rules/operator/reconcile.h"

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

static void propose_no_sidecar(struct findings *findings, struct cause *cause, const char *sidecar)
{
	const struct job *job = findings->job_state->job;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER, "submit it again with sidecar injection off");
	for (size_t i = 0; job && text_equal(sidecar, "istio-proxy") && i < job->roles.count; i++)
		edit_template(
			findings, remedy, &job->roles.items[i],
			pointer_below(findings->arena, "/metadata/annotations", "sidecar.istio.io/inject"),
			node_new_string(findings->arena, "false"));
	remedy->is_unverifiable = true;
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
	const char *object = object_reference(findings->arena, &pod->meta),
			   *noun = task_noun(findings, trouble->task);
	struct cause *cause;
	switch (trouble->reason) {
	case STARTUP_IMAGE:
		cause = add_cause(findings, CAUSE_IMAGE_PULL, STAGE_START, object, NULL,
		                  "the %s's image \"%s\" cannot be pulled", noun, image_of(pod, state));
		add_remedy(
			findings, cause, BY_OWNER,
			"correct the image's name or tag, or add imagePullSecrets, and submit the job again");
		return cause;
	case STARTUP_CONFIGURATION:
		cause = add_cause(findings, CAUSE_CONTAINER_ERROR, STAGE_START, object, NULL,
		                  "the %s's container cannot start: %s", noun,
		                  text_or(state->message, state->reason));
		add_remedy(findings, cause, BY_OWNER,
		           "create or correct what that names; the kubelet then tries again by itself");
		return cause;
	case STARTUP_SIDECAR_OUTLIVES:
		cause = add_cause(findings, CAUSE_CONTAINER_ERROR, STAGE_START, object, NULL,
		                  "the %s has ended, and its %s sidecar keeps the job from finishing", noun,
		                  injected_sidecar(pod->spec));
		propose_no_sidecar(findings, cause, injected_sidecar(pod->spec));
		return cause;
	case STARTUP_WORKER_EXITED:
		cause = add_cause(findings, CAUSE_CONTAINER_ERROR, STAGE_START, object, NULL,
		                  "the worker's command has ended, so mpirun has nothing to connect to");
		add_remedy(findings, cause, BY_OWNER,
		           "remove the workers' command, so that the operator's default keeps them up");
		return cause;
	case STARTUP_CRASH_LOOP:
		cause =
			add_cause(findings, CAUSE_CONTAINER_ERROR, STAGE_START, object, NULL,
		              "the %s keeps crashing: %s, %d restart%s", noun, ending_text(findings, state),
		              (int)state->restarts, plural((size_t)state->restarts));
		break;
	default:
		cause = add_cause(findings, CAUSE_CONTAINER_ERROR, STAGE_START, object, NULL,
		                  "the %s has failed: %s", noun,
		                  state ? ending_text(findings, state)
		                        : text_or(pod->reason, "it gives no reason"));
	}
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
	cause->is_permanent = true;
	cause->heading =
		say(findings, "pod %s%s%s%s", trouble->task->pod->meta.name,
	        trouble->pods > 1 ? say(findings, " and %zu more", trouble->pods - 1) : "",
	        state && state->reason ? ": " : "", text_or(state ? state->reason : NULL, ""));
	return cause;
}

static bool has_waited_long(const struct findings *findings, const struct pod *pod)
{
	return findings->world->snapshot->time - pod_placed_at(pod) >= PATIENCE_SECONDS;
}

/* The job itself may not have been read, so the container's name must tell. */
static const struct added_container *running_addition(const struct pod *pod)
{
	const struct container_state *init = pod ? running_init_container(pod) : NULL;
	return init ? added_container_named(init->name) : NULL;
}

static const struct task *waiting_launcher(const struct job_state *job_state)
{
	EACH(task, job_state->tasks) {
		const struct added_container *added =
			task->state == TASK_BOUND ? running_addition(task->pod) : NULL;
		if (added && added->awaits_workers)
			return task;
	}
	return NULL;
}

static bool launcher_waits(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	const struct task *launcher = waiting_launcher(job_state), *unready = NULL;
	bool all_run = true;
	if (!launcher && !(job_state->hold && job_state->hold->reason == HOLD_DEPENDENCY))
		return false;
	EACH(task, job_state->tasks) {
		bool runs = task->pod && task->pod->phase == POD_RUNNING;
		all_run = all_run && (runs || task == launcher);
		unready = !unready && runs && object_condition(&task->pod->meta, "Ready") ? task : unready;
	}
	const char *sidecar = launcher ? injected_sidecar(launcher->pod->spec) : NULL;
	if (!unready && !(launcher && all_run && (sidecar || has_waited_long(findings, launcher->pod))))
		return false;
	const struct pod *pod = unready ? unready->pod : launcher->pod;
	const char *container = unready ? NULL : running_addition(pod)->container.name;
	struct cause *cause = add_cause(
		findings, CAUSE_LAUNCHER_WAITING, STAGE_START,
		object_reference(findings->arena, &pod->meta), NULL, "%s",
		unready ? say(findings, "the launcher waits for pod %s, which runs and is not Ready",
	                  pod->meta.name)
				: say(findings, "the workers are Ready, and %s in pod %s still waits for them",
	                  container, pod->meta.name));
	const struct event *probe = latest_event(findings, "Unhealthy", NULL);
	if (probe)
		add_detail(findings, cause, "%s", probe->message);
	cause->is_permanent = probe || sidecar || has_waited_long(findings, pod);
	cause->is_passing = !cause->is_permanent;
	if (sidecar) {
		add_detail(findings, cause, "its %s sidecar cuts init containers off from the API server",
		           sidecar);
		propose_no_sidecar(findings, cause, sidecar);
	}
	add_remedy(findings, cause, BY_OWNER,
	           unready ? "check the readiness probe" : "read the init container's log")
		->command = unready ? command_on(findings->question, "describe", &pod->meta)
	                        : say(findings, "%s -c %s",
	                              command_on(findings->question, "logs", &pod->meta), container);
	return true;
}

static const struct task *waiting_for_master(const struct findings *findings)
{
	const struct job *job = findings->job_state->job;
	const struct added_container *added = job ? job->type->adds.container : NULL;
	const struct task *waiting = NULL;
	EACH(task, findings->job_state->tasks) {
		const struct pod *pod = task->state == TASK_BOUND ? task->pod : NULL;
		const struct added_container *running = running_addition(pod);
		if (running && running->awaited_role)
			waiting = waiting || !has_waited_long(findings, pod) ? waiting : task;
		else if (added && task->role && text_equal(task->role->name, added->awaited_role) &&
		         !(pod && pod->phase == POD_RUNNING && has_waited_long(findings, pod)))
			return NULL;
	}
	return waiting;
}

static bool worker_waits(struct findings *findings)
{
	const struct task *task = waiting_for_master(findings);
	if (!task)
		return false;
	const struct pod *pod = task->pod;
	const char *sidecar = injected_sidecar(pod->spec);
	struct cause *cause = add_cause(
		findings, CAUSE_LAUNCHER_WAITING, STAGE_START,
		object_reference(findings->arena, &pod->meta), NULL,
		"the master runs, and pod %s has waited %s in %s for its name to resolve", pod->meta.name,
		age_text(findings->arena, findings->world->snapshot->time - pod_placed_at(pod)),
		running_init_container(pod)->name);
	cause->is_permanent = true;
	if (task->role && pod_uses_node_dns(task->role->spec)) {
		add_detail(findings, cause,
		           "its hostNetwork or dnsPolicy gives it the node's DNS, which knows no Service");
		struct remedy *remedy = add_remedy(
			findings, cause, BY_OWNER, "submit it again with dnsPolicy ClusterFirstWithHostNet");
		EACH_AT(role, findings->job_state->job->roles)
			if (pod_uses_node_dns(role->spec))
				edit_template(findings, remedy, role, "/spec/dnsPolicy",
				              node_new_string(findings->arena, "ClusterFirstWithHostNet"));
		remedy->is_unverifiable = true;
	} else if (sidecar) {
		add_detail(findings, cause, "its %s sidecar can cut init containers off from DNS", sidecar);
		propose_no_sidecar(findings, cause, sidecar);
	}
	propose_logs(findings, cause, pod, running_init_container(pod));
	return true;
}

/* A volume that cannot be mounted leaves the pod in ContainerCreating, with only an event. */
static bool cannot_mount(struct findings *findings)
{
	const struct event *event =
		latest_event(findings, "FailedMount FailedAttachVolume FailedCreatePodSandBox", NULL);
	const struct object *pod =
		event ? snapshot_find(findings->world->snapshot, KIND_POD, findings->job_state->namespace,
	                          event->about_name)
			  : NULL;
	if (!pod || AS(pod, pod)->phase != POD_PENDING)
		return false;
	struct cause *cause = add_cause(findings, CAUSE_CONTAINER_ERROR, STAGE_START,
	                                object_reference(findings->arena, pod), NULL,
	                                "pod %s cannot be set up: %s", pod->name, event->message);
	cause->is_reported = true;
	cause->is_permanent =
		text_contains(event->message, "not found") || has_waited_long(findings, AS(pod, pod));
	cause->is_passing = !cause->is_permanent;
	add_remedy(findings, cause, BY_OWNER,
	           "create or correct what that names; the kubelet then tries again by itself");
	return true;
}

bool examine_start(struct findings *findings)
{
	struct startup_trouble trouble = startup_trouble(findings->job_state);
	if (trouble.reason)
		add_trouble(findings, &trouble);
	if (trouble.reason || cannot_mount(findings) || launcher_waits(findings) ||
	    worker_waits(findings))
		return close_gate(findings, 0);
	return true;
}

void describe_failure(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	struct startup_trouble trouble = startup_trouble(job_state);
	const char *reason = job_state->job ? text_or(job_state->job->state_reason, NULL) : NULL;
	const char *message = job_state->job ? text_or(job_state->job->state_message, NULL) : NULL;
	struct cause *cause = trouble.reason ? add_trouble(findings, &trouble)
	                                     : add_cause(findings, CAUSE_CONTAINER_ERROR, STAGE_START,
	                                                 subject_reference(findings), NULL, "%s",
	                                                 text_or(reason, "it gives no reason"));
	bool is_reason_untold = reason && trouble.reason;
	if (is_reason_untold && message)
		add_detail(findings, cause, "%s: %s", reason, message);
	else if (is_reason_untold)
		add_detail(findings, cause, "%s", reason);
	else if (message)
		add_detail(findings, cause, "%s", message);
	if (trouble.reason)
		return;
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
