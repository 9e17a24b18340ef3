#include "rules/model/simulation.h"

#include "core/text.h"
#include "rules/kueue/admission.h"
#include "rules/model/backlog.h"
#include "rules/model/populate.h"
#include "rules/nodes/kube_scheduler.h"
#include "rules/operator/reconcile.h"
#include "rules/pod/startup.h"
#include "rules/volcano/cycle.h"

/* Each cycle moves a job one stage on, so real chains are far shorter. */
enum { MOST_CYCLES = 64 };

static void end_work(struct world *world, struct work *work)
{
	kueue_release(work);
	world_end_work(world, work);
}

struct world *world_open(struct arena *arena, const struct snapshot *snapshot,
                         const struct premises *premises)
{
	struct world *world = NEW(arena, struct world);
	*world = (struct world){
		.arena = arena, .snapshot = snapshot, .premises = premises, .dimensions = dimensions_new()};
	world->pool = (struct pool){.arena = arena, .sharing = true};
	world_populate(world);
	volcano_open(world);
	kueue_open(world);
	EACH(object, premises->withdrawn) {
		struct work *work = world_work_of(world, object);
		if (work)
			end_work(world, work);
	}
	return world;
}

/* A Workload whose pods cannot be told apart from others has started once it is admitted. */
static bool is_only_a_workload(const struct work *work)
{
	return !work->job && !work->tasks.count && work->applicant;
}

static void note_starts(struct world *world)
{
	EACH(work, world->works) {
		if (work->ended || work->started != NOT_STARTED)
			continue;
		if (is_only_a_workload(work) ? kueue_admits(work) : work_is_placed(work)) {
			work->started = world->round;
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
		kueue_cycle(world);
		operators_reconcile(world);
		volcano_cycle(world);
		kube_scheduler_cycle(world);
		note_starts(world);
		if (world->changes == before)
			break;
	}
}

static bool is_service(const struct pod_spec *spec)
{
	return text_equal(text_or(spec->restart_policy, "Always"), "Always");
}

bool work_stays(const struct work *work)
{
	if (work->subject->deleting)
		return false;
	if (work->job) {
		/* Workers that cleanPodPolicy leaves behind run on after their job. */
		bool is_over = work->job->state == JOB_SUCCEEDED || work->job->state == JOB_FAILED;
		return is_over || work->started == NOT_STARTED || startup_trouble(work).reason;
	}
	if (is_only_a_workload(work)) {
		EACH_AT(set, work->applicant->workload->pod_sets)
			if (text_equal(set->spec->restart_policy, "Always"))
				return true;
	}
	EACH(task, work->tasks)
		if (task->state == TASK_BOUND && is_service(task->shape->spec))
			return true;
	return work->started == NOT_STARTED;
}

static bool ends_alone(const struct task *task)
{
	if (task->state == TASK_RELEASING)
		return true;
	return task->state == TASK_BOUND && !task->work->job && !is_service(task->shape->spec) &&
	       (!task->gang || task->work->started != NOT_STARTED);
}

bool world_drain(struct world *world)
{
	size_t before = world->changes;
	EACH(work, world->works) {
		if (work->ended)
			continue;
		if (!work_stays(work))
			end_work(world, work);
		EACH(task, work->tasks)
			if (ends_alone(task))
				world_end_task(world, task);
	}
	/* The first round also lets back-off timers run out. */
	if (world->changes == before && world->round && !backlog_pass_over(world))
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
