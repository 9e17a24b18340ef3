#include "rules/simulation/simulation.h"

#include "core/base/text.h"
#include "rules/kube_scheduler/type.h"
#include "rules/kueue/admission.h"
#include "rules/model/populate.h"
#include "rules/model/startup.h"
#include "rules/operator/reconcile.h"
#include "rules/operator/steps.h"
#include "rules/simulation/backlog.h"
#include "rules/simulation/job_review.h"
#include "rules/simulation/starts.h"
#include "rules/volcano/type.h"

/* Each cycle moves a job one stage on, so real chains are far shorter. */
enum { MOST_CYCLES = 64 };

/* In the order that they are asked for a name, and take their turns. The last takes any name. */
static const struct scheduler_type *const scheduler_types[] = {
	&volcano_type,
	&kube_scheduler_type,
};

static const struct world_hooks hooks = {predicted_scheduler_name, review_job};

static void end_job(struct world *world, struct job_state *job_state)
{
	kueue_release(job_state);
	world_end_job(world, job_state);
}

struct world *world_open(struct arena *arena, const struct snapshot *snapshot,
                         const struct premises *premises)
{
	struct world *world = NEW(arena, struct world);
	*world = (struct world){.arena = arena,
	                        .snapshot = snapshot,
	                        .premises = premises,
	                        .hooks = &hooks,
	                        .scheduler_types = {scheduler_types, ARRAY_SIZE(scheduler_types)},
	                        .dimensions = dimensions_new()};
	world->pool = (struct pool){.arena = arena, .sharing = true};
	world_populate(world);
	EACH(type, world->scheduler_types)
		if (type->open)
			type->open(world);
	kueue_open(world);
	EACH(object, premises->withdrawn) {
		struct job_state *job_state = world_job_of(world, object);
		if (job_state)
			end_job(world, job_state);
	}
	return world;
}

/* A Workload whose pods cannot be told apart from others has started once it is admitted. */
static bool is_only_a_workload(const struct job_state *job_state)
{
	return !job_state->job && !job_state->tasks.count && job_state->workload_state;
}

static void note_starts(struct world *world)
{
	EACH(job_state, world->job_states) {
		if (job_state->ended || job_state->started != NOT_STARTED)
			continue;
		if (is_only_a_workload(job_state) ? kueue_admits(job_state) : job_is_placed(job_state)) {
			job_state->started = world->round;
			record_start(world, job_state);
			world->changes++;
		}
	}
}

void world_settle(struct world *world)
{
	note_starts(world);
	for (int cycle = 0; cycle < MOST_CYCLES; cycle++) {
		size_t before = world->changes;
		arena_reset(&world->cycle);
		world->of_cycle = (struct map){0};
		kueue_cycle(world);
		operators_reconcile(world);
		EACH(type, world->scheduler_types)
			type->cycle(world);
		note_starts(world);
		if (world->changes == before)
			break;
	}
}

static bool is_service(const struct pod_spec *spec)
{
	return text_equal(text_or(spec->restart_policy, "Always"), "Always");
}

bool job_stays(const struct job_state *job_state)
{
	if (job_state->subject->deleting)
		return false;
	if (job_state->job) {
		/* Workers that cleanPodPolicy leaves behind run on after their job. */
		bool is_over =
			job_state->job->state == JOB_SUCCEEDED || job_state->job->state == JOB_FAILED;
		return is_over || job_state->started == NOT_STARTED || startup_trouble(job_state).reason;
	}
	if (is_only_a_workload(job_state)) {
		EACH_AT(set, job_state->workload_state->workload->pod_sets)
			if (text_equal(set->spec->restart_policy, "Always"))
				return true;
	}
	EACH(task, job_state->tasks)
		if (task->state == TASK_BOUND && is_service(task->shape->spec))
			return true;
	return job_state->started == NOT_STARTED;
}

static bool ends_alone(const struct task *task)
{
	if (task->state == TASK_RELEASING)
		return true;
	return task->state == TASK_BOUND && !task->job_state->job && !is_service(task->shape->spec) &&
	       (!task->gang || task->job_state->started != NOT_STARTED);
}

bool job_frees_room(const struct job_state *job_state)
{
	EACH(task, job_state->tasks)
		if (ends_alone(task))
			return true;
	return !job_stays(job_state);
}

/* Whether there is a new round to settle. The first one also lets back-off timers run out. */
static bool end_what_ends(struct world *world, job_state_list job_states)
{
	size_t before = world->changes;
	EACH(job_state, job_states) {
		if (job_state->ended)
			continue;
		end_preludes(world, job_state, true);
		if (!job_stays(job_state))
			end_job(world, job_state);
		EACH(task, job_state->tasks)
			if (ends_alone(task))
				world_end_task(world, task);
	}
	return world->changes != before || !world->round;
}

bool world_drain_only(struct world *world, job_state_list job_states)
{
	if (!end_what_ends(world, job_states))
		return false;
	world->round++;
	world_settle(world);
	return true;
}

bool world_drain(struct world *world)
{
	if (!end_what_ends(world, world->job_states) && !backlog_pass_over(world))
		return false;
	world->round++;
	backlog_advance(world);
	world_settle(world);
	return true;
}

void world_close(struct world *world)
{
	arena_release(&world->cycle);
}
