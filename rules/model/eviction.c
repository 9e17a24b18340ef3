#include "rules/model/eviction.h"

#include "core/base/text.h"

static bool was_evicted_by(const struct world *world, const struct job_state *job_state,
                           const struct job_state *other)
{
	EACH(loss, job_state->losses)
		if (loss->round == world->round &&
		    (loss->beneficiary == other || was_evicted_by(world, loss->beneficiary, other)))
			return true;
	return false;
}

bool may_evict(const struct world *world, const struct job_state *beneficiary,
               const struct job_state *victim)
{
	return victim != beneficiary && !victim->is_parked &&
	       !was_evicted_by(world, beneficiary, victim);
}

static struct eviction *record(struct world *world, struct job_state *victim,
                               const struct eviction *eviction)
{
	world->changes++;
	world->releases++;
	EACH(known, victim->losses) {
		if (known->round != world->round || known->beneficiary != eviction->beneficiary ||
		    !text_equal(known->rule, eviction->rule))
			continue;
		known->may_differ |= eviction->may_differ;
		known->breaks_budget =
			known->breaks_budget ? known->breaks_budget : eviction->breaks_budget;
		return known;
	}
	struct eviction *kept = arena_copy(world->arena, eviction, sizeof(*eviction));
	kept->victim = victim;
	kept->round = world->round;
	kept->moment = world->changes;
	PUSH(world->arena, victim->losses, kept);
	PUSH(world->arena, kept->beneficiary->evictions, kept);
	return kept;
}

static void end_if_empty(struct world *world, struct job_state *job_state)
{
	if (!job_state->job && count_tasks(job_state->tasks, TASK_GONE) == job_state->tasks.count)
		world_end_job(world, job_state);
}

void evict_pod(struct world *world, struct task *task, const struct eviction *eviction)
{
	struct job_state *victim = task->job_state;
	record(world, victim, eviction)->pods++;
	task->was_evicted = true;
	if (task->pod && !task->pod->meta.owner) {
		world_end_task(world, task);
		end_if_empty(world, victim);
		return;
	}
	world_unbind(world, task);
	if (!job_is_placed(victim))
		victim->started = NOT_STARTED;
}

void restart_job(struct world *world, struct job_state *victim)
{
	bool comes_back = victim->job || !victim->tasks.count;
	world_end_job(world, victim);
	if (!comes_back)
		return;
	victim->ended = false;
	victim->started = NOT_STARTED;
	victim->gangs = (gang_list){0};
	/* It may get another flavor. */
	victim->models = NULL;
}

void evict_job(struct world *world, struct job_state *victim, const struct eviction *eviction)
{
	struct eviction *kept = record(world, victim, eviction);
	kept->pods += count_tasks(victim->tasks, TASK_BOUND);
	kept->is_whole = true;
	restart_job(world, victim);
}

bool task_is_leaving(const struct world *world, const struct task *task)
{
	return task->state == TASK_RELEASING &&
	       world->snapshot->time - task->pod->due_to_go < PATIENCE_SECONDS;
}

void await_pod(struct world *world, struct job_state *beneficiary, struct task *task)
{
	PUSH(world->arena, beneficiary->awaited, task);
	world_end_task(world, task);
	end_if_empty(world, task->job_state);
}

size_t eviction_effort(const struct world *world)
{
	size_t evictions = 0;
	EACH(job_state, world->job_states)
		evictions += job_state->evictions.count;
	return evictions * world->node_states.count;
}
