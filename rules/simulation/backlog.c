#include "rules/simulation/backlog.h"

#include "core/base/text.h"
#include "rules/kueue/admission.h"
#include "rules/model/scheduler.h"

enum { FEWEST_AT_FRONT = 16, FEWEST_FULL_ROUNDS = 4, AFFORDABLE_VISITS = 20000 };

struct place {
	struct job_state *job_state;
	size_t progress;
	int64_t priority;
};

/* The waiting work of one queue. The places from `first` to before `end` are its front. */
struct line {
	LIST(struct place) places;
	size_t first, end;
};

struct backlog {
	int full_since;         /* the round from which all work has been visited */
	job_state_list all;     /* empty unless some is parked */
	job_state_list present; /* what is never parked, or has left its line and not ended */
	LIST(struct line *) lines;
};

static bool is_waiting(const struct job_state *job_state)
{
	bool has_pending_pods = count_tasks(job_state->tasks, TASK_PENDING);
	return !job_state->ended && job_state->started == NOT_STARTED &&
	       (job_state->job || job_state->workload_state || has_pending_pods);
}

/* A group with no pods and no job may yet be joined by the pods of any. */
static bool may_share_a_group(const struct job_state *job_state)
{
	EACH(gang, job_state->gangs) {
		if (gang->job_state != job_state || (!job_state->job && !gang->tasks.count))
			return true;
		EACH(task, gang->tasks)
			if (task->job_state != job_state)
				return true;
	}
	return false;
}

static bool may_park(const struct world *world, const struct job_state *job_state)
{
	return !may_share_a_group(job_state) && !kueue_waits_for(world, job_state);
}

static void set_parked(struct world *world, struct job_state *job_state, bool is_parked)
{
	if (job_state->is_parked == is_parked || (is_parked && !may_park(world, job_state)))
		return;
	job_state->is_parked = is_parked;
	EACH(type, world->scheduler_types)
		if (type->count_parked)
			type->count_parked(world, job_state, is_parked ? 1 : -1);
}

static bool any_scheduler_is_stopped(const struct world *world)
{
	EACH(type, world->scheduler_types)
		if (type->is_stopped && type->is_stopped(world))
			return true;
	return false;
}

static struct turn turn_with_scheduler(struct world *world, const struct job_state *job_state)
{
	struct turn turn = {text_or(job_state->job ? job_state->job->policy.queue : NULL,
	                            job_state->tenancy->quotas.count ? job_state->namespace : ""),
	                    job_state->tasks.count ? job_state->tasks.items[0]->shape->spec->priority
	                                           : 0};
	EACH(type, world->scheduler_types)
		if (job_state->gangs.count && type->find_turn &&
		    type->find_turn(world, job_state->gangs.items[0], &turn))
			break;
	return turn;
}

static struct turn turn_of(struct world *world, const struct job_state *job_state)
{
	const struct workload_state *workload_state = job_state->workload_state;
	struct turn turn = turn_with_scheduler(world, job_state);
	if (workload_state)
		turn.priority = workload_state->priority;
	if (workload_state && workload_state->queue)
		turn.queue = workload_state->queue->object->meta.name;
	return turn;
}

static struct place place_of(struct job_state *job_state, int64_t priority)
{
	struct place place = {job_state, count_tasks(job_state->tasks, TASK_BOUND), priority};
	const struct gang *gang = job_state->gangs.count ? job_state->gangs.items[0] : NULL;
	place.progress += (gang && gang->phase != GANG_PENDING) + kueue_admits(job_state);
	return place;
}

/* What holds something already goes first, since the others may be waiting for it to end. */
static int by_turn(const void *left, const void *right)
{
	const struct place *a = left, *b = right;
	if (a->progress != b->progress)
		return COMPARE(b->progress, a->progress);
	if (a->priority != b->priority)
		return COMPARE(b->priority, a->priority);
	return object_compare_age(a->job_state->subject, b->job_state->subject);
}

static void form_lines(struct world *world, struct backlog *backlog)
{
	struct map by_queue = {0};
	backlog->all = world->job_states;
	world->job_states = (job_state_list){0};
	EACH(job_state, backlog->all) {
		if (job_state->ended)
			continue;
		if (is_waiting(job_state) || !count_tasks(job_state->tasks, TASK_PENDING))
			set_parked(world, job_state, true);
		if (!job_state->is_parked)
			PUSH(world->arena, backlog->present, job_state);
		if (!job_state->is_parked || !is_waiting(job_state))
			continue;
		struct turn turn = turn_of(world, job_state);
		struct line *line = map_get(&by_queue, turn.queue);
		if (!line) {
			line = NEW(world->arena, struct line);
			map_put(&world->cycle, &by_queue, turn.queue, line);
			PUSH(world->arena, backlog->lines, line);
		}
		PUSH(world->arena, line->places, place_of(job_state, turn.priority));
	}
	EACH(line, backlog->lines)
		SORT(line->places, by_turn);
}

static void show(struct world *world, struct job_state *job_state)
{
	PUSH(world->arena, world->job_states, job_state);
	EACH(task, job_state->tasks)
		if (task->job_state == job_state)
			PUSH(world->arena, world->tasks, task);
	EACH(gang, job_state->gangs)
		if (gang->job_state == job_state)
			PUSH(world->arena, world->gangs, gang);
	if (job_state->workload_state)
		PUSH(world->arena, world->kueue->workload_states, job_state->workload_state);
}

static void show_none(struct world *world)
{
	world->job_states.count = world->tasks.count = world->gangs.count = 0;
	world->kueue->workload_states.count = 0;
}

static void show_fronts(struct world *world, struct backlog *backlog)
{
	show_none(world);
	EACH(job_state, backlog->present)
		if (!job_state->ended)
			show(world, job_state);
	backlog->present.count = 0;
	EACH(job_state, world->job_states)
		PUSH(world->arena, backlog->present, job_state);
	EACH(line, backlog->lines)
		for (size_t i = line->first; i < line->end; i++)
			show(world, line->places.items[i].job_state);
}

static void show_all(struct world *world, struct backlog *backlog)
{
	show_none(world);
	EACH(job_state, backlog->all) {
		set_parked(world, job_state, false);
		show(world, job_state);
	}
	*backlog = (struct backlog){.full_since = world->round};
}

/* The front has room for twice as many as have just started, and is never short. */
static void move_up(struct world *world, struct backlog *backlog, struct line *line)
{
	struct place *places = line->places.items;
	size_t first = line->end;
	for (size_t i = line->end; i-- > line->first;) {
		if (is_waiting(places[i].job_state) && may_park(world, places[i].job_state))
			places[--first] = places[i];
		else
			PUSH(world->arena, backlog->present, places[i].job_state);
	}
	size_t end = LESSER(first + FEWEST_AT_FRONT + 2 * (first - line->first), line->places.count);
	for (size_t i = first; i < GREATER(end, line->end); i++)
		set_parked(world, places[i].job_state, i >= end);
	line->first = first;
	line->end = end;
}

void backlog_advance(struct world *world)
{
	if (!world->backlog)
		world->backlog = NEW(world->arena, struct backlog);
	struct backlog *backlog = world->backlog;
	if (!backlog->all.count) {
		size_t rounds = (size_t)(world->round - backlog->full_since);
		/* The group that stops a scheduler must not go out of its sight. */
		if (rounds < FEWEST_FULL_ROUNDS || rounds * world->job_states.count < AFFORDABLE_VISITS ||
		    any_scheduler_is_stopped(world))
			return;
		form_lines(world, backlog);
	}
	EACH(line, backlog->lines)
		move_up(world, backlog, line);
	show_fronts(world, backlog);
}

static void pass_over_front(struct world *world, struct backlog *backlog, struct line *line)
{
	for (; line->first < line->end; line->first++) {
		struct job_state *job_state = line->places.items[line->first].job_state;
		set_parked(world, job_state, true);
		if (!job_state->is_parked)
			PUSH(world->arena, backlog->present, job_state);
	}
}

bool backlog_pass_over(struct world *world)
{
	struct backlog *backlog = world->backlog;
	if (!backlog || !backlog->all.count)
		return false;
	bool is_through = true;
	EACH(line, backlog->lines) {
		pass_over_front(world, backlog, line);
		is_through = is_through && line->end == line->places.count;
	}
	if (is_through)
		show_all(world, backlog);
	return true;
}
