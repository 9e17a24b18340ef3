#include "rules/operator/steps.h"

#include "rules/model/reports.h"
#include "rules/model/startup.h"
#include "rules/operator/reconcile.h"

static bool runs_unready(const struct task *task)
{
	return task->pod && task->pod->phase == POD_RUNNING &&
	       object_condition(&task->pod->meta, "Ready");
}

static bool has_reached(const struct job_state *job_state, const struct role *role, bool its_end)
{
	int64_t count = 0;
	if (!role || role->is_done)
		return true;
	EACH(task, job_state->tasks) {
		bool is_up =
			task->state == TASK_BOUND && (!runs_unready(task) || job_state->waived & WAIVE_STEPS);
		count += task->role == role && (task->state == TASK_SUCCEEDED || (is_up && !its_end));
	}
	return count >= role_minimum(role);
}

const struct role *awaited_role(const struct job_state *job_state, const struct role *role)
{
	const struct job *job = job_state->job;
	const struct role *worker = job_role(job, job->type->launch.worker), *awaited = NULL;
	/* A job that was created suspended got its launcher at once, with 0 of 0 workers ready. */
	if (job->launcher_waits_for_workers && !job_state->workload_state &&
	    role_is_launcher(job, role))
		return has_reached(job_state, worker, false) ? NULL : worker;
	EACH(name, role->depends_on) {
		const struct role *other = job_role(job, name);
		if (!has_reached(job_state, other, strings_have(role->awaits_end_of, name)))
			awaited = awaited ? awaited : other;
		else if (role->needs_any_dependency)
			return NULL;
	}
	return awaited;
}

void end_preludes(struct world *world, struct job_state *job_state, bool time_has_passed)
{
	if (!job_state->job || !job_state->job->type->has_steps || startup_trouble(job_state).reason)
		return;
	EACH(task, job_state->tasks) {
		if (task->state != TASK_BOUND || !task->role || !task->role->is_prelude ||
		    (task->pod && task->pod->node_name && !time_has_passed))
			continue;
		world_end_task(world, task);
		task->state = TASK_SUCCEEDED;
	}
}

/* NULL while any of the role's pods has yet to be placed, since that is then what holds the job. */
static const struct task *lingering_task(const struct job_state *job_state, const struct role *role,
                                         bool awaits_end)
{
	const struct task *found = NULL;
	EACH(task, job_state->tasks) {
		if (task->role == role && task->state == TASK_PENDING)
			return NULL;
		if (!found && task->role == role && task->state == TASK_BOUND && task->pod &&
		    (awaits_end || runs_unready(task)))
			found = task;
	}
	return found;
}

struct step_wait find_step_wait(struct world *world, const struct job_state *job_state)
{
	const struct hold *hold = job_state->hold;
	struct refusal stuck;
	if (!hold || hold->reason != HOLD_DEPENDENCY || !job_state->job->type->has_steps ||
	    startup_trouble(job_state).reason || find_setup_failure(world, job_state, &stuck))
		return (struct step_wait){0};
	struct step_wait wait = {.role = hold->role, .awaited = awaited_role(job_state, hold->role)};
	wait.awaits_end = wait.awaited && strings_have(wait.role->awaits_end_of, wait.awaited->name);
	wait.task = wait.awaited ? lingering_task(job_state, wait.awaited, wait.awaits_end) : NULL;
	if (!wait.task)
		return (struct step_wait){0};
	const struct pod *pod = wait.task->pod;
	const struct owner *owner = pod->meta.owner;
	wait.failed_probe = wait.awaits_end ? NULL : latest_event(world, job_state, "Unhealthy", NULL);
	wait.refusal = refusal_of_job(job_state, CAUSE_DEPENDENCY_WAITING, STAGE_OPERATOR,
	                              wait.awaits_end                                    ? MAY_CLEAR
	                              : wait.failed_probe || has_waited_long(world, pod) ? PERMANENT
	                                                                                 : PASSING);
	wait.refusal.waiver = WAIVE_STEPS;
	if (owner && kind_named(owner->api_version, owner->kind) != KIND_COUNT)
		wait.refusal.object =
			(struct object_name){kind_named(owner->api_version, owner->kind), owner->name};
	return wait;
}
