#include "rules/launch/failure/wanted_logs.h"

#include "core/base/text.h"
#include "rules/launch/failure/failure.h"
#include "rules/launch/failure/job_parts.h"
#include "rules/model/startup.h"

struct ending {
	const struct task *task;
	const struct container_state *state;
};

/* Of the container that has failed, or else of the one that runs the job's program. */
static const struct container_state *telling_state(const struct task *task)
{
	const struct pod *pod = task->pod;
	const struct container_state *main = NULL, *failed = NULL;
	if (!pod || !pod->node_name || !pod->spec->containers.count)
		return NULL;
	const char *name =
		pod->spec->containers.items[main_container(task->job_state->job, pod->spec)].name;
	EACH_AT(state, pod->states) {
		main = text_equal(state->name, name) ? state : main;
		if (!failed && !state->is_init && state->exit_code &&
		    !text_equal(state->state, "running") &&
		    !text_equal(state->name, injected_sidecar(pod->spec)))
			failed = state;
	}
	bool main_has_run =
		main && (!text_equal(main->state, "waiting") || main->restarts || main->exit_code);
	return main && main->exit_code ? main : failed ? failed : main_has_run ? main : NULL;
}

static bool is_replaced(const struct job_state *job_state, const struct task *task)
{
	const struct task *leader = leading_task(job_state);
	if (task_is_launcher(task))
		return task != leader;
	return task->state == TASK_FAILED && startup_trouble(job_state).reason != STARTUP_POD_FAILED;
}

static void want(struct world *world, wanted_log_list *wanted, const struct task *task)
{
	const struct container_state *state = task ? telling_state(task) : NULL;
	if (!state)
		return;
	const struct job_state *job_state = task->job_state;
	struct pod_log about = {.namespace = job_state->namespace,
	                        .job = object_reference(world->arena, job_state->subject),
	                        .pod = task->pod->meta.name,
	                        .container = state->name,
	                        .is_previous = is_replaced(job_state, task)};
	bool is_running = text_equal(state->state, "running"),
		 waits = text_equal(state->state, "waiting");
	PUSH(world->arena, *wanted, (struct wanted_log){about, waits, !is_running && state->exit_code});
	about.is_previous = true;
	if (state->restarts && !waits)
		PUSH(world->arena, *wanted,
		     (struct wanted_log){about, true, is_running && state->exit_code});
}

static int by_time_of_ending(const void *left, const void *right)
{
	const struct ending *a = left, *b = right;
	int order = COMPARE(a->state->finished, b->state->finished);
	return order ? order : strcmp(a->task->pod->meta.name, b->task->pod->meta.name);
}

static bool all_pods_are_up(const struct job_state *job_state)
{
	size_t running = count_running_pods(job_state);
	return running && running >= count_tasks(job_state->tasks, TASK_BOUND) &&
	       job_is_placed(job_state);
}

wanted_log_list first_logs_wanted(struct world *world, const struct job_state *job_state)
{
	const struct job *job = job_state->job;
	const struct task *leader = leading_task(job_state);
	wanted_log_list wanted = {0};
	LIST(struct ending) endings = {0};
	bool has_trouble = job && job->state == JOB_FAILED;
	EACH(task, job_state->tasks) {
		const struct container_state *state = telling_state(task);
		bool ended_badly = state && (state->exit_code || state->restarts);
		has_trouble |= ended_badly;
		if (ended_badly && task != leader)
			PUSH(world->arena, endings, (struct ending){task, state});
	}
	if ((job && job->state == JOB_SUCCEEDED) || (!has_trouble && !all_pods_are_up(job_state)))
		return wanted;
	want(world, &wanted, leader);
	SORT(endings, by_time_of_ending);
	/* One place is the leader's, and one is kept for a worker that the logs lead to. */
	for (size_t i = 0; i < endings.count && i < MOST_PODS_READ - 2; i++)
		want(world, &wanted, endings.items[i].task);
	return wanted;
}

static bool was_read(log_list logs, const struct task *task)
{
	EACH(log, logs)
		if (text_equal(log->pod, task->pod->meta.name))
			return true;
	return false;
}

wanted_log_list further_logs_wanted(struct world *world, const struct job_state *job_state)
{
	wanted_log_list wanted = {0};
	log_list logs = logs_of(world->arena, world->snapshot, job_state->subject);
	struct run_summary run = summarise_run(logs);
	const struct job *job = job_state->job;
	enum cause_id cause = run.signature ? run.signature->cause : CAUSE_COUNT;
	/* A launcher prints what its ranks do, so its workers have only sshd's words to add. */
	bool has_more =
		job && job_has_launcher(job)
			? cause == CAUSE_SSH_REFUSED || cause == CAUSE_SSH_UNREACHABLE
			: run.outcome != LOG_TRAINING && (!run.signature || run.signature->role < LINE_CRASH ||
	                                          cause == CAUSE_SSH_REFUSED);
	if (!has_more || !logs.count || logs.items[0]->why_unread)
		return wanted;
	const struct task *chosen =
		run.signature ? task_of_host(job_state, label_value(run.root->names, "host")) : NULL;
	if (chosen && was_read(logs, chosen))
		return wanted;
	const struct task *first = NULL;
	EACH(task, job_state->tasks)
		if (telling_state(task) && !was_read(logs, task) && !task_is_launcher(task) &&
		    (!first || strcmp(task->pod->meta.name, first->pod->meta.name) < 0))
			first = task;
	want(world, &wanted, chosen ? chosen : first);
	return wanted;
}
