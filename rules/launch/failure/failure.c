#include "rules/launch/failure/failure.h"

#include "core/base/text.h"
#include "rules/launch/failure/circumstances.h"
#include "rules/model/startup.h"

log_list logs_of(struct arena *arena, const struct snapshot *snapshot, const struct object *job)
{
	log_list logs = {0};
	const char *reference = job && snapshot->logs.count ? object_reference(arena, job) : NULL;
	EACH_AT(log, snapshot->logs)
		if (text_equal(log->job, reference) && (!job || text_equal(log->namespace, job->namespace)))
			PUSH(arena, logs, log);
	return logs;
}

bool logs_were_given(const struct snapshot *snapshot)
{
	return snapshot->logs.count && snapshot->logs.items[0].is_given;
}

enum launch_state state_of_run(struct run_summary run)
{
	if (!run.signature)
		return run.outcome == LOG_TRAINING ? LAUNCH_TRAINING
		       : run.outcome == LOG_SILENT ? LAUNCH_UNTOLD
		                                   : LAUNCH_TROUBLED;
	const struct pod_log *latest = run.witness ? run.witness : run.root;
	return latest->outcome == LOG_HANGING ? LAUNCH_STUCK : LAUNCH_OVER;
}

static bool is_long_ago(const struct world *world, int64_t time)
{
	return time && world->snapshot->time - time >= PATIENCE_SECONDS;
}

/* A run before this one matters for a while, and a message that would be repeated until it stops.
 */
static bool is_stale(const struct world *world, const struct pod_log *log)
{
	const struct signature *signature = signature_named(log->signature);
	if (log->is_previous)
		return is_long_ago(world, log->last_line);
	return log->outcome == LOG_HANGING && signature && signature->traits & REPEATS &&
	       is_long_ago(world, log->last_seen);
}

/* A program may print an error that it has dealt with, and then work in silence. */
static bool is_stuck(const struct world *world, const struct job_state *job_state,
                     struct run_summary run)
{
	const struct pod_log *log = run.witness ? run.witness : run.root;
	if (!run.signature || log->outcome < LOG_HANGING)
		return false;
	const struct task *task = task_of_host(job_state, log->pod);
	return log->first_seen ? is_long_ago(world, log->first_seen)
	                       : task && has_waited_long(world, task->pod);
}

static enum launch_state state_of_logs(struct arena *arena, const struct world *world,
                                       const struct job_state *job_state, log_list logs)
{
	log_list recent = {0}, current = {0};
	if (logs_were_given(world->snapshot))
		return state_of_run(summarise_run(logs));
	EACH(log, logs) {
		if (!is_stale(world, log))
			PUSH(arena, recent, log);
		if (!is_stale(world, log) && !log->is_previous)
			PUSH(arena, current, log);
	}
	if (is_stuck(world, job_state, summarise_run(current)))
		return LAUNCH_STUCK;
	enum launch_state state = state_of_run(summarise_run(recent));
	return LESSER(state, LAUNCH_TROUBLED);
}

enum launch_state launch_state(const struct world *world, const struct job_state *job_state)
{
	struct arena scratch = {0};
	log_list logs = logs_of(&scratch, world->snapshot, job_state->subject);
	enum launch_state state = state_of_logs(&scratch, world, job_state, logs);
	arena_release(&scratch);
	return state;
}

struct launch_failure failure_of_run(struct run_summary run)
{
	struct refusal refusal = {.cause = run.signature ? run.signature->cause : CAUSE_CONTAINER_ERROR,
	                          .stage = STAGE_LAUNCH,
	                          .rule = run.signature ? run.signature->id : NULL,
	                          .outlook = PERMANENT};
	return (struct launch_failure){.refusal = refusal, .run = run};
}

const struct circumstance *find_circumstance(const struct launch_failure *failure,
                                             enum circumstance_kind kind)
{
	EACH_AT(circumstance, failure->circumstances)
		if (circumstance->kind == kind)
			return circumstance;
	return NULL;
}

bool cause_is_of_network(enum cause_id cause)
{
	return cause == CAUSE_WORKER_NAME_UNRESOLVED || cause == CAUSE_SSH_UNREACHABLE ||
	       cause == CAUSE_NETWORK_INTERFACE || cause == CAUSE_RENDEZVOUS_TIMEOUT;
}

/* The others only see a peer go, and its status says that it ran out of memory. */
static void blame_ending(struct launch_failure *failure)
{
	const struct circumstance *killed = find_circumstance(failure, RAN_OUT_OF_MEMORY);
	enum cause_id *cause = &failure->refusal.cause;
	if (killed && (*cause == CAUSE_WORKER_LOST || *cause == CAUSE_COLLECTIVE_TIMEOUT))
		*cause = CAUSE_RANK_KILLED;
	if (killed && *cause == CAUSE_RANK_KILLED)
		failure->refusal.object = name_of(&killed->pod->meta);
}

struct launch_failure launch_failure(struct world *world, const struct job_state *job_state)
{
	struct launch_failure failure =
		failure_of_run(summarise_run(logs_of(world->arena, world->snapshot, job_state->subject)));
	const struct job *job = job_state->job;
	struct inquiry inquiry = {
		world, job_state, job, job ? object_tree(world->arena, &job->meta) : NULL, &failure, {0}};
	failure.refusal.job_state = job_state;
	if (failure.run.signature) {
		const struct pod_log *root = failure.run.root;
		inquiry.names = root->names;
		failure.task = task_of_host(job_state, label_value(root->names, "host"));
		const struct task *blamed =
			failure.task ? failure.task : task_of_host(job_state, root->pod);
		failure.refusal.object = name_of(blamed ? &blamed->pod->meta : job_state->subject);
	}
	if (job && failure.run.signature)
		ask_about_connections(&inquiry);
	ask_about_endings(&inquiry);
	blame_ending(&failure);
	if (job && failure.run.signature)
		ask_about_provisions(&inquiry);
	return failure;
}
