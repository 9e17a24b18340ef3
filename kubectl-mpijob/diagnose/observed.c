#include "kubectl-mpijob/diagnose/observed.h"

#include "core/escape.h"
#include "core/text.h"
#include "core/timestamp.h"
#include "kubectl-mpijob/diagnose/evidence.h"
#include "rules/kueue/admission.h"
#include "rules/model/simulation.h"
#include "rules/operator/installation.h"
#include "rules/pod/startup.h"

static size_t count_in_phase(const struct work *work, enum pod_phase phase)
{
	size_t count = 0;
	EACH(task, work->tasks)
		count += task->pod && task->pod->phase == phase && task->state != TASK_RELEASING;
	return count;
}

static const struct workload *workload_of(const struct work *work)
{
	return work->applicant ? work->applicant->workload : NULL;
}

static bool pods_run(const struct work *work)
{
	const struct gang *gang = work_own_gang(work);
	size_t running = count_in_phase(work, POD_RUNNING);
	size_t up = running + count_in_phase(work, POD_SUCCEEDED);
	if (!up || (!running && !(work->job && work->job->state == JOB_RUNNING)) ||
	    !work_is_placed(work))
		return false;
	return running == count_tasks(work->tasks, TASK_BOUND) ||
	       (gang && work_runs_at_minimum(work) && (int64_t)up >= gang->group->min_member);
}

static enum verdict verdict_of_work(const struct world *world, const struct work *work)
{
	const struct job *job = work->job;
	const struct workload *workload = workload_of(work);
	const struct condition *evicted = workload ? object_is(&workload->meta, "Evicted") : NULL;
	size_t failed = count_in_phase(work, POD_FAILED);
	size_t ended = failed + count_in_phase(work, POD_SUCCEEDED);
	if (job && job->state >= JOB_SUCCEEDED)
		return job->state == JOB_FAILED ? VERDICT_FAILED : VERDICT_FINISHED;
	if (!job && work->subject->kind == KIND_WORKLOAD && object_is(work->subject, "Finished"))
		return VERDICT_FINISHED;
	if (!job && ended && ended == work->tasks.count)
		return failed ? VERDICT_FAILED : VERDICT_FINISHED;
	if (startup_trouble(work).reason || (job && job->suspended) ||
	    (evicted && world->snapshot->time - evicted->since < PATIENCE_SECONDS))
		return VERDICT_UNKNOWN;
	/* With no pods to go by, the status is the cluster's own word. */
	bool says_running = job ? job->state == JOB_RUNNING && work->pods_are_unread
	                        : !work->tasks.count && object_is(work->subject, "PodsReady");
	if (says_running && !evicted && !count_in_phase(work, POD_PENDING))
		return VERDICT_RUNNING;
	return pods_run(work) ? VERDICT_RUNNING : VERDICT_UNKNOWN;
}

enum verdict observed_verdict(const struct world *world, const struct object *subject)
{
	const struct work *work = world_work_of(world, subject);
	bool is_running_pod = subject->kind == KIND_POD && AS(pod, subject)->phase == POD_RUNNING &&
	                      !work->job && !startup_trouble(work).reason;
	return is_running_pod ? VERDICT_RUNNING : verdict_of_work(world, work);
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
static int64_t last_release(const struct work *work)
{
	const struct workload *workload = workload_of(work);
	const struct condition *admitted = workload ? object_is(&workload->meta, "Admitted") : NULL;
	int64_t latest = GREATER(work->subject->created, admitted ? admitted->since : 0);
	EACH_AT(condition, work->subject->conditions)
		if (work->job && text_among(condition->type, "Suspended Restarting"))
			latest = GREATER(latest, condition->since);
	return latest;
}

/* "40m" if that moment is too long ago, else NULL. */
static const char *overdue(const struct inquiry *inquiry, int64_t since)
{
	int64_t due = last_release(inquiry->work);
	due = GREATER(due, since);
	int64_t age = inquiry->world->snapshot->time - due;
	return due && age >= PATIENCE_SECONDS ? age_text(inquiry->arena, age) : NULL;
}

static bool stall(struct inquiry *inquiry, const char *what, const char *hint)
{
	push_gap(inquiry, &inquiry->diagnosis->unread,
	         (struct gap){.what = what, .kind = KIND_COUNT, .hint = hint, .is_stall = true});
	return true;
}

static const char *log_hint(struct inquiry *inquiry, const struct deployment *deployment)
{
	return deployment
	           ? say(inquiry, "see `%s`", command_on(inquiry->question, "logs", &deployment->meta))
	           : "the controller's log may tell";
}

static bool is_held(struct inquiry *inquiry, const struct object *object)
{
	const char *age = overdue(inquiry, object->created);
	return age &&
	       stall(inquiry,
	             say(inquiry, "why %s has been held for %s, when every modelled check passes",
	                 object_title(inquiry->arena, object), age),
	             "if something has just changed, ask again; if not, the scheduler's log may "
	             "tell, and --save makes a file for a bug report");
}

static bool kueue_stalls(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	const struct workload *workload = workload_of(work);
	if (workload && !object_is(&workload->meta, "Admitted"))
		return is_held(inquiry, &workload->meta);
	const char *age = overdue(inquiry, 0);
	if (!age || !work->applicant || !work->job || !work->job->suspended)
		return false;
	return stall(inquiry,
	             say(inquiry,
	                 workload ? "why it is still suspended, %s after Kueue admitted it"
	                          : "why it is suspended and Kueue has made no Workload for it in %s",
	                 age),
	             log_hint(inquiry, inquiry->world->kueue->deployment));
}

static bool scheduler_stalls(struct inquiry *inquiry)
{
	EACH(task, inquiry->work->tasks)
		if (task->pod && !task->pod->node_name && task->state == TASK_BOUND &&
		    is_held(inquiry, &task->pod->meta))
			return true;
	EACH(gang, inquiry->work->gangs)
		if (gang->group->meta.kind == KIND_POD_GROUP && !gang->group->meta.proposed &&
		    text_equal(text_or(gang->group->phase, "Pending"), "Pending") &&
		    is_held(inquiry, &gang->group->meta))
			return true;
	return false;
}

static bool kubelet_stalls(struct inquiry *inquiry)
{
	EACH(task, inquiry->work->tasks) {
		const struct pod *pod = task->pod;
		if (!pod || !pod->node_name || task->state != TASK_BOUND || pod->phase == POD_RUNNING)
			continue;
		const char *age = overdue(inquiry, pod_placed_at(pod));
		if (!age)
			continue;
		const struct container_state *init = running_init_container(pod);
		const struct event *pull = init ? NULL : latest_event(inquiry, "Pulling Pulled", NULL);
		if (init)
			return stall(
				inquiry,
				say(inquiry, "whether init container \"%s\" of pod %s, running for %s, ends",
			        init->name, pod->meta.name, age),
				say(inquiry, "see `%s -c %s`", command_on(inquiry->question, "logs", &pod->meta),
			        shell_word(inquiry->arena, init->name)));
		return stall(
			inquiry,
			say(inquiry, "why pod %s has not started in %s on node %s%s", pod->meta.name, age,
		        pod->node_name,
		        pull && text_equal(pull->reason, "Pulling")
		            ? ", where an image is still being pulled"
		            : ""),
			say(inquiry, "see `%s`", command_on(inquiry->question, "describe", &pod->meta)));
	}
	return false;
}

/* Failing to create a Service, a Secret or a PodGroup leaves no trace but the controller's log. */
static bool controller_stalls(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	size_t missing = 0;
	int64_t latest = 0;
	EACH(task, work->tasks) {
		missing += !task->pod;
		latest = task->pod ? GREATER(latest, pod_placed_at(task->pod)) : latest;
	}
	EACH(gang, work->gangs)
		latest = gang->group->meta.proposed ? latest : GREATER(latest, gang->group->meta.created);
	const char *age = missing || !work->tasks.count ? overdue(inquiry, latest) : NULL;
	if (!age)
		return false;
	if (!work->job)
		return stall(inquiry, say(inquiry, "why no pod of it is known to run after %s", age),
		             "ask about its pods, or look at the object that owns it");
	const struct controller *controller = controller_of(inquiry->world, work->job);
	const struct deployment *deployment = controller->deployment;
	const char *hint = log_hint(inquiry, deployment);
	if (deployment)
		hint =
			say(inquiry, "%s; if it is forbidden something, `%s auth can-i --list -n %s --as %s`",
		        hint, inquiry->question->kubectl, shell_word(inquiry->arena, work->namespace),
		        shell_word(inquiry->arena,
		                   say(inquiry, "system:serviceaccount:%s:%s", deployment->meta.namespace,
		                       deployment->service_account)));
	return stall(
		inquiry,
		say(inquiry, "why %s has not created %s in %s", controller->name,
	        missing == work->tasks.count ? "its pods" : say(inquiry, "%zu of its pods", missing),
	        age),
		hint);
}

void require_progress(struct inquiry *inquiry)
{
	if (inquiry->question->is_hypothetical || kueue_stalls(inquiry) || scheduler_stalls(inquiry) ||
	    kubelet_stalls(inquiry) || controller_stalls(inquiry))
		return;
	if (inquiry->diagnosis->evidence.count)
		add_warning(inquiry, "cluster-disagrees",
		            "the cluster's last word on it was a refusal, which may be out of date");
}
