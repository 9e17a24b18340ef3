#include "rules/operator/pod_waits.h"

#include "core/base/text.h"
#include "rules/model/reports.h"
#include "rules/model/startup.h"
#include "rules/operator/reconcile.h"

static struct refusal wait_of(const struct job_state *job_state, const struct task *task,
                              bool is_stuck)
{
	return (struct refusal){.job_state = job_state,
	                        .cause = CAUSE_LAUNCHER_WAITING,
	                        .stage = STAGE_START,
	                        .object = name_of(&task->pod->meta),
	                        .outlook = is_stuck ? PERMANENT : PASSING};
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

static struct pod_wait launcher_wait(struct world *world, const struct job_state *job_state)
{
	const struct task *launcher = waiting_launcher(job_state), *unready = NULL;
	bool all_run = true;
	if (!launcher && !(job_state->hold && job_state->hold->reason == HOLD_DEPENDENCY))
		return (struct pod_wait){0};
	EACH(task, job_state->tasks) {
		bool runs = task->pod && task->pod->phase == POD_RUNNING;
		all_run = all_run && (runs || task == launcher);
		unready = !unready && runs && object_condition(&task->pod->meta, "Ready") ? task : unready;
	}
	const char *sidecar = launcher ? injected_sidecar(launcher->pod->spec) : NULL;
	if (!unready && !(launcher && all_run && (sidecar || has_waited_long(world, launcher->pod))))
		return (struct pod_wait){0};
	const struct task *task = unready ? unready : launcher;
	const struct event *probe = latest_event(world, job_state, "Unhealthy", NULL);
	return (struct pod_wait){
		wait_of(job_state, task, probe || sidecar || has_waited_long(world, task->pod)),
		unready ? WAITS_FOR_UNREADY_POD : WAITS_IN_DELIVERY, task, sidecar, probe};
}

static const struct task *waiting_for_master(const struct world *world,
                                             const struct job_state *job_state)
{
	const struct job *job = job_state->job;
	const struct added_container *added = job ? job->type->adds.container : NULL;
	const struct task *waiting = NULL;
	EACH(task, job_state->tasks) {
		const struct pod *pod = task->state == TASK_BOUND ? task->pod : NULL;
		const struct added_container *running = running_addition(pod);
		if (running && running->awaited_role)
			waiting = waiting || !has_waited_long(world, pod) ? waiting : task;
		else if (added && task->role && text_equal(task->role->name, added->awaited_role) &&
		         !(pod && pod->phase == POD_RUNNING && has_waited_long(world, pod)))
			return NULL;
	}
	return waiting;
}

struct pod_wait find_pod_wait(struct world *world, const struct job_state *job_state)
{
	struct pod_wait wait = launcher_wait(world, job_state);
	const struct task *task = wait.reason ? NULL : waiting_for_master(world, job_state);
	if (!task)
		return wait;
	return (struct pod_wait){wait_of(job_state, task, true), WAITS_FOR_MASTER, task,
	                         injected_sidecar(task->pod->spec), NULL};
}
