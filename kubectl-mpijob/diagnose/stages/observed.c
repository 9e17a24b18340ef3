#include "kubectl-mpijob/diagnose/stages/observed.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "rules/kueue/admission.h"
#include "rules/launch/failure/failure.h"
#include "rules/model/reports.h"
#include "rules/model/startup.h"
#include "rules/operator/installation.h"
#include "rules/simulation/simulation.h"

static size_t count_in_phase(const struct job_state *job_state, enum pod_phase phase)
{
	size_t count = 0;
	EACH(task, job_state->tasks)
		count += task->pod && task->pod->phase == phase && task->state != TASK_RELEASING;
	return count;
}

static bool pods_run(const struct job_state *job_state)
{
	const struct gang *gang = job_own_gang(job_state);
	size_t running = count_in_phase(job_state, POD_RUNNING);
	size_t up = running + count_in_phase(job_state, POD_SUCCEEDED);
	if (!up || (!running && !(job_state->job && job_state->job->state == JOB_RUNNING)) ||
	    !job_is_placed(job_state))
		return false;
	return running == count_tasks(job_state->tasks, TASK_BOUND) ||
	       (gang && job_runs_at_minimum(job_state) && (int64_t)up >= gang->group->min_member);
}

static enum verdict verdict_of_job(const struct world *world, const struct job_state *job_state)
{
	const struct job *job = job_state->job;
	const struct workload *workload = workload_of(job_state);
	const struct condition *evicted = workload ? object_is(&workload->meta, "Evicted") : NULL;
	size_t failed = count_in_phase(job_state, POD_FAILED);
	size_t ended = failed + count_in_phase(job_state, POD_SUCCEEDED);
	if (job && job->state >= JOB_SUCCEEDED)
		return job->state == JOB_FAILED ? VERDICT_FAILED : VERDICT_FINISHED;
	if (!job && job_state->subject->kind == KIND_WORKLOAD &&
	    object_is(job_state->subject, "Finished"))
		return VERDICT_FINISHED;
	if (!job && ended && ended == job_state->tasks.count)
		return failed ? VERDICT_FAILED : VERDICT_FINISHED;
	if (startup_trouble(job_state).reason || (job && job->suspended) ||
	    (evicted && world->snapshot->time - evicted->since < PATIENCE_SECONDS))
		return VERDICT_UNKNOWN;
	/* With no pods to go by, the status is the cluster's own word. */
	bool says_running = job ? job->state == JOB_RUNNING && job_state->pods_are_unread
	                        : !job_state->tasks.count && object_is(job_state->subject, "PodsReady");
	if (says_running && !evicted && !count_in_phase(job_state, POD_PENDING))
		return VERDICT_RUNNING;
	return pods_run(job_state) ? VERDICT_RUNNING : VERDICT_UNKNOWN;
}

enum verdict observed_verdict(const struct world *world, const struct object *subject)
{
	const struct job_state *job_state = world_job_of(world, subject);
	bool is_running_pod = subject->kind == KIND_POD && AS(pod, subject)->phase == POD_RUNNING &&
	                      !job_state->job && !startup_trouble(job_state).reason;
	enum verdict verdict = is_running_pod ? VERDICT_RUNNING : verdict_of_job(world, job_state);
	enum launch_state launch = launch_state(world, job_state);
	/* Pods that run are not enough if their log shows that the launch hangs. */
	if (launch == LAUNCH_STUCK && (verdict == VERDICT_RUNNING ||
	                               (verdict != VERDICT_FAILED && logs_were_given(world->snapshot))))
		return VERDICT_BLOCKED;
	return launch == LAUNCH_OVER ? VERDICT_FAILED : verdict;
}

enum verdict observed_verdict_in(const struct snapshot *snapshot, const struct object *subject)
{
	struct arena scratch = {0};
	struct premises premises = {.memo = &(struct pool){.arena = &scratch}};
	struct world *world = world_open(&scratch, snapshot, &premises);
	enum verdict verdict = observed_verdict(world, subject);
	world_close(world);
	arena_release(&scratch);
	return verdict;
}

/* Its next step cannot have been due before it was created, admitted, resumed or restarted. */
static int64_t last_release(const struct job_state *job_state)
{
	const struct workload *workload = workload_of(job_state);
	const struct condition *admitted = workload ? object_is(&workload->meta, "Admitted") : NULL;
	int64_t latest = GREATER(job_state->subject->created, admitted ? admitted->since : 0);
	EACH_AT(condition, job_state->subject->conditions)
		if (job_state->job && text_among(condition->type, "Suspended Restarting"))
			latest = GREATER(latest, condition->since);
	return latest;
}

/* "40m" if that moment is too long ago, else NULL. */
static const char *overdue(const struct findings *findings, int64_t since)
{
	int64_t due = last_release(findings->job_state);
	due = GREATER(due, since);
	int64_t age = findings->world->snapshot->time - due;
	return due && age >= PATIENCE_SECONDS ? age_text(findings->arena, age) : NULL;
}

static bool stall(struct findings *findings, const char *what, const char *hint)
{
	push_gap(findings, &findings->diagnosis->unread,
	         (struct gap){.what = what, .kind = KIND_COUNT, .hint = hint, .is_stall = true});
	return true;
}

static const char *log_hint(struct findings *findings, const struct deployment *deployment)
{
	return deployment ? say(findings, "see `%s`",
	                        command_on(findings->question, "logs", &deployment->meta))
	                  : "the controller's log may tell";
}

static bool is_held(struct findings *findings, const struct object *object)
{
	const char *age = overdue(findings, object->created);
	return age &&
	       stall(findings,
	             say(findings, "why %s has been held for %s, when every modelled check passes",
	                 object_title(findings->arena, object), age),
	             "if something has just changed, ask again; if not, the scheduler's log may "
	             "tell, and --save makes a file for a bug report");
}

static bool kueue_stalls(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	const struct workload *workload = workload_of(job_state);
	if (workload && !object_is(&workload->meta, "Admitted"))
		return is_held(findings, &workload->meta);
	const char *age = overdue(findings, 0);
	if (!age || !job_state->workload_state || !job_state->job || !job_state->job->suspended)
		return false;
	return stall(findings,
	             say(findings,
	                 workload ? "why it is still suspended, %s after Kueue admitted it"
	                          : "why it is suspended and Kueue has made no Workload for it in %s",
	                 age),
	             log_hint(findings, findings->world->kueue->deployment));
}

static bool scheduler_stalls(struct findings *findings)
{
	EACH(task, findings->job_state->tasks)
		if (task->pod && !task->pod->node_name && task->state == TASK_BOUND &&
		    is_held(findings, &task->pod->meta))
			return true;
	EACH(gang, findings->job_state->gangs)
		if (gang->group->meta.kind == KIND_POD_GROUP && !gang->group->meta.proposed &&
		    text_equal(text_or(gang->group->phase, "Pending"), "Pending") &&
		    is_held(findings, &gang->group->meta))
			return true;
	return false;
}

static bool kubelet_stalls(struct findings *findings)
{
	EACH(task, findings->job_state->tasks) {
		const struct pod *pod = task->pod;
		if (!pod || !pod->node_name || task->state != TASK_BOUND || pod->phase == POD_RUNNING)
			continue;
		const char *age = overdue(findings, pod_placed_at(pod));
		if (!age)
			continue;
		const struct container_state *init = running_init_container(pod);
		const struct event *pull =
			init ? NULL
				 : latest_event(findings->world, findings->job_state, "Pulling Pulled", NULL);
		if (init)
			return stall(
				findings,
				say(findings, "whether init container \"%s\" of pod %s, running for %s, ends",
			        init->name, pod->meta.name, age),
				say(findings, "see `%s -c %s`", command_on(findings->question, "logs", &pod->meta),
			        shell_word(findings->arena, init->name)));
		return stall(
			findings,
			say(findings, "why pod %s has not started in %s on node %s%s", pod->meta.name, age,
		        pod->node_name,
		        pull && text_equal(pull->reason, "Pulling")
		            ? ", where an image is still being pulled"
		            : ""),
			say(findings, "see `%s`", command_on(findings->question, "describe", &pod->meta)));
	}
	return false;
}

/* Failing to create a Service, a Secret or a PodGroup leaves no trace but the controller's log. */
static bool controller_stalls(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	size_t missing = 0;
	int64_t latest = 0;
	EACH(task, job_state->tasks) {
		missing += !task->pod;
		latest = task->pod ? GREATER(latest, pod_placed_at(task->pod)) : latest;
	}
	EACH(gang, job_state->gangs)
		latest = gang->group->meta.proposed ? latest : GREATER(latest, gang->group->meta.created);
	const char *age = missing || !job_state->tasks.count ? overdue(findings, latest) : NULL;
	if (!age)
		return false;
	if (!job_state->job)
		return stall(findings, say(findings, "why no pod of it is known to run after %s", age),
		             "ask about its pods, or look at the object that owns it");
	const struct controller *controller = controller_of(findings->world, job_state->job);
	const struct deployment *deployment = controller->deployment;
	const char *hint = log_hint(findings, deployment);
	if (deployment)
		hint = say(findings,
		           "%s; if it is forbidden something, `%s auth can-i --list -n %s --as %s`", hint,
		           findings->question->kubectl, shell_word(findings->arena, job_state->namespace),
		           shell_word(findings->arena,
		                      say(findings, "system:serviceaccount:%s:%s",
		                          deployment->meta.namespace, deployment->service_account)));
	return stall(findings,
	             say(findings, "why %s has not created %s in %s", controller->name,
	                 missing == job_state->tasks.count ? "its pods"
	                                                   : say(findings, "%zu of its pods", missing),
	                 age),
	             hint);
}

void require_progress(struct findings *findings)
{
	if (findings->question->is_hypothetical || findings->job_state->awaited.count ||
	    kueue_stalls(findings) || scheduler_stalls(findings) || kubelet_stalls(findings) ||
	    controller_stalls(findings))
		return;
	if (findings->diagnosis->evidence.count)
		add_warning(findings, "cluster-disagrees",
		            "the cluster's last word on it was a refusal, which may be out of date");
}
