#include "rules/model/backlog.h"

#include "core/text.h"
#include "rules/kueue/admission.h"
#include "rules/volcano/order.h"
#include "rules/volcano/parked.h"

enum { FEWEST_AT_FRONT = 16, FEWEST_FULL_ROUNDS = 4, AFFORDABLE_VISITS = 20000 };

struct place {
	struct work *work;
	size_t progress;
	int64_t priority;
};

/* The waiting work of one queue. The places from `first` to before `end` are its front. */
struct line {
	LIST(struct place) places;
	size_t first, end;
};

struct backlog {
	int full_since;    /* the round from which all work has been visited */
	work_list all;     /* empty unless some is parked */
	work_list present; /* what is never parked, or has left its line and not ended */
	LIST(struct line *) lines;
};

static bool is_waiting(const struct work *work)
{
	bool has_pending_pods = count_tasks(work->tasks, TASK_PENDING);
	return !work->ended && work->started == NOT_STARTED &&
	       (work->job || work->applicant || has_pending_pods);
}

/* A group with no pods and no job may yet be joined by the pods of any. */
static bool may_share_a_group(const struct work *work)
{
	EACH(gang, work->gangs) {
		if (gang->work != work || (!work->job && !gang->tasks.count))
			return true;
		EACH(task, gang->tasks)
			if (task->work != work)
				return true;
	}
	return false;
}

static bool may_park(const struct world *world, const struct work *work)
{
	return !may_share_a_group(work) && !kueue_waits_for(world, work);
}

static void set_parked(struct world *world, struct work *work, bool is_parked)
{
	if (work->is_parked == is_parked || (is_parked && !may_park(world, work)))
		return;
	work->is_parked = is_parked;
	volcano_count_parked(world, work, is_parked ? 1 : -1);
}

static const char *queue_of(struct world *world, const struct work *work)
{
	if (work->applicant && work->applicant->queue)
		return work->applicant->queue->object->meta.name;
	if (work->gangs.count && work->gangs.items[0]->group->meta.kind == KIND_POD_GROUP)
		return gang_queue(world, work->gangs.items[0]);
	return text_or(work->job ? work->job->policy.queue : NULL,
	               work->tenancy->quotas.count ? work->namespace : "");
}

static struct place place_of(struct world *world, struct work *work)
{
	struct place place = {work, count_tasks(work->tasks, TASK_BOUND), 0};
	const struct gang *gang = work->gangs.count ? work->gangs.items[0] : NULL;
	place.progress += (gang && gang->phase != GANG_PENDING) + kueue_admits(work);
	if (work->applicant)
		place.priority = work->applicant->priority;
	else if (gang && gang->group->meta.kind == KIND_POD_GROUP)
		place.priority = gang_priority(volcano_for_gang(world, gang), gang);
	else if (work->tasks.count)
		place.priority = work->tasks.items[0]->shape->spec->priority;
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
	return object_compare_age(a->work->subject, b->work->subject);
}

static void form_lines(struct world *world, struct backlog *backlog)
{
	struct map by_queue = {0};
	backlog->all = world->works;
	world->works = (work_list){0};
	EACH(work, backlog->all) {
		if (work->ended)
			continue;
		if (is_waiting(work) || !count_tasks(work->tasks, TASK_PENDING))
			set_parked(world, work, true);
		if (!work->is_parked)
			PUSH(world->arena, backlog->present, work);
		if (!work->is_parked || !is_waiting(work))
			continue;
		const char *queue = queue_of(world, work);
		struct line *line = map_get(&by_queue, queue);
		if (!line) {
			line = NEW(world->arena, struct line);
			map_put(&world->cycle, &by_queue, queue, line);
			PUSH(world->arena, backlog->lines, line);
		}
		PUSH(world->arena, line->places, place_of(world, work));
	}
	EACH(line, backlog->lines)
		SORT(line->places, by_turn);
}

static void show(struct world *world, struct work *work)
{
	PUSH(world->arena, world->works, work);
	EACH(task, work->tasks)
		if (task->work == work)
			PUSH(world->arena, world->tasks, task);
	EACH(gang, work->gangs)
		if (gang->work == work)
			PUSH(world->arena, world->gangs, gang);
	if (work->applicant)
		PUSH(world->arena, world->kueue->applicants, work->applicant);
}

static void show_none(struct world *world)
{
	world->works.count = world->tasks.count = world->gangs.count = 0;
	world->kueue->applicants.count = 0;
}

static void show_fronts(struct world *world, struct backlog *backlog)
{
	show_none(world);
	EACH(work, backlog->present)
		if (!work->ended)
			show(world, work);
	backlog->present.count = 0;
	EACH(work, world->works)
		PUSH(world->arena, backlog->present, work);
	EACH(line, backlog->lines)
		for (size_t i = line->first; i < line->end; i++)
			show(world, line->places.items[i].work);
}

static void show_all(struct world *world, struct backlog *backlog)
{
	show_none(world);
	EACH(work, backlog->all) {
		set_parked(world, work, false);
		show(world, work);
	}
	*backlog = (struct backlog){.full_since = world->round};
}

/* The front has room for twice as many as have just started, and is never short. */
static void move_up(struct world *world, struct backlog *backlog, struct line *line)
{
	struct place *places = line->places.items;
	size_t first = line->end;
	for (size_t i = line->end; i-- > line->first;) {
		if (is_waiting(places[i].work) && may_park(world, places[i].work))
			places[--first] = places[i];
		else
			PUSH(world->arena, backlog->present, places[i].work);
	}
	size_t end = LESSER(first + FEWEST_AT_FRONT + 2 * (first - line->first), line->places.count);
	for (size_t i = first; i < GREATER(end, line->end); i++)
		set_parked(world, places[i].work, i >= end);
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
		/* The group that halts Volcano must not go out of its sight. */
		if (rounds < FEWEST_FULL_ROUNDS || rounds * world->works.count < AFFORDABLE_VISITS ||
		    volcano_is_halted(world))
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
		struct work *work = line->places.items[line->first].work;
		set_parked(world, work, true);
		if (!work->is_parked)
			PUSH(world->arena, backlog->present, work);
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
