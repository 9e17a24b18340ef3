#include "rules/model/startup.h"

#include "core/base/text.h"
#include "rules/model/reports.h"

static const char PROXIES[] = "istio-proxy linkerd-proxy kuma-sidecar consul-dataplane";

const char *injected_sidecar(const struct pod_spec *spec)
{
	EACH_AT(container, spec->containers)
		if (text_among(container->name, PROXIES))
			return container->name;
	EACH_AT(container, spec->init_containers)
		if (text_among(container->name, PROXIES))
			return container->name;
	return NULL;
}

static bool only_proxy_runs(const struct pod *pod)
{
	bool proxy_runs = false, work_ended = false;
	EACH_AT(state, pod->states) {
		if (state->is_init)
			continue;
		if (text_among(state->name, PROXIES))
			proxy_runs = proxy_runs || text_equal(state->state, "running");
		else if (!text_equal(state->state, "terminated"))
			return false;
		else
			work_ended = true;
	}
	return proxy_runs && work_ended;
}

static struct startup_trouble trouble_of(const struct task *task)
{
	const struct pod *pod = task->pod;
	EACH_AT(state, pod->states) {
		if (text_among(state->reason, "ErrImagePull ImagePullBackOff InvalidImageName "
		                              "ErrImageNeverPull ImageInspectError RegistryUnavailable"))
			return (struct startup_trouble){STARTUP_IMAGE, task, state, 1};
		if (text_among(state->reason,
		               "CreateContainerConfigError CreateContainerError RunContainerError"))
			return (struct startup_trouble){STARTUP_CONFIGURATION, task, state, 1};
		if (text_equal(state->reason, "CrashLoopBackOff"))
			return (struct startup_trouble){STARTUP_CRASH_LOOP, task, state, 1};
		if (pod->phase == POD_FAILED && text_equal(state->state, "terminated") && state->exit_code)
			return (struct startup_trouble){STARTUP_POD_FAILED, task, state, 1};
	}
	if (pod->phase == POD_FAILED)
		return (struct startup_trouble){STARTUP_POD_FAILED, task, NULL, 1};
	return (struct startup_trouble){only_proxy_runs(pod) ? STARTUP_SIDECAR_OUTLIVES : STARTUP_FINE,
	                                task, NULL, 1};
}

/* A pod that failed matters only while no other has taken its place. */
static bool was_replaced(const struct job_state *job_state, const struct task *task)
{
	if (task->state != TASK_FAILED)
		return false;
	int64_t live = 0;
	EACH(other, job_state->tasks)
		live += other->role == task->role && other->state != TASK_FAILED;
	return task->role ? live >= task->role->replicas : live > 0;
}

static bool exited_early(const struct job *job, const struct task *task)
{
	return job && job_has_launcher(job) && job->state != JOB_RUNNING &&
	       job->state < JOB_SUCCEEDED && task->state == TASK_SUCCEEDED && task->role &&
	       text_equal(task->role->name, job->type->launch.worker);
}

struct startup_trouble startup_trouble(const struct job_state *job_state)
{
	struct startup_trouble first = {0};
	EACH(task, job_state->tasks) {
		bool exited = exited_early(job_state->job, task);
		if (!task->pod || (!exited && task->state != TASK_BOUND && task->state != TASK_FAILED))
			continue;
		struct startup_trouble trouble =
			exited ? (struct startup_trouble){STARTUP_WORKER_EXITED, task, NULL, 1}
				   : trouble_of(task);
		if (!trouble.reason || was_replaced(job_state, task))
			continue;
		if (!first.reason || trouble.reason < first.reason)
			first = trouble;
		else if (trouble.reason == first.reason)
			first.pods++;
	}
	return first;
}

struct refusal startup_refusal(const struct job_state *job_state,
                               const struct startup_trouble *trouble)
{
	struct refusal refusal = refusal_of_job(
		job_state, trouble->reason == STARTUP_IMAGE ? CAUSE_IMAGE_PULL : CAUSE_CONTAINER_ERROR,
		STAGE_START, PERMANENT);
	if (trouble->reason)
		refusal.object = name_of(&trouble->task->pod->meta);
	return refusal;
}

bool has_waited_long(const struct world *world, const struct pod *pod)
{
	return world->snapshot->time - pod_placed_at(pod) >= PATIENCE_SECONDS;
}

bool find_setup_failure(struct world *world, const struct job_state *job_state,
                        struct refusal *refusal)
{
	const struct event *event = latest_event(
		world, job_state, "FailedMount FailedAttachVolume FailedCreatePodSandBox", NULL);
	const struct object *pod =
		event ? snapshot_find(world->snapshot, KIND_POD, job_state->namespace, event->about_name)
			  : NULL;
	if (!pod || AS(pod, pod)->phase != POD_PENDING)
		return false;
	bool is_stuck =
		message_says(event->message, "not found") || has_waited_long(world, AS(pod, pod));
	*refusal = (struct refusal){.job_state = job_state,
	                            .cause = CAUSE_CONTAINER_ERROR,
	                            .stage = STAGE_START,
	                            .object = name_of(pod),
	                            .outlook = is_stuck ? PERMANENT : PASSING,
	                            .report = event->message};
	return true;
}
