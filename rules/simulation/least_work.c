#include "rules/simulation/least_work.h"

#include "rules/simulation/simulation.h"

/* Enough for every smaller set out of six. */
enum { MOST_OTHER_SETS = 64 };

static void describe(struct arena *arena, const struct world *world, struct endings *endings)
{
	endings->has_started = NEW_ARRAY(arena, bool, world->job_states.count);
	for (size_t i = 0; i < world->job_states.count; i++)
		endings->has_started[i] = world->job_states.items[i]->started != NOT_STARTED;
	EACH(index, endings->work)
		PUSH(arena, endings->rounds, GREATER(world->job_states.items[index]->started, 0) + 1);
}

/* Each of the work ends as soon as it runs. If the job then starts, that becomes the best. */
static bool suffices(struct ending_search *search, index_list work, struct endings *best)
{
	if (!search->rounds_left)
		return false;
	struct arena scratch = {0};
	struct world *world = world_open(&scratch, search->snapshot, search->premises);
	const struct job_state *job_state = world->job_states.items[search->job];
	job_state_list ending = {0};
	EACH(index, work)
		PUSH(&scratch, ending, world->job_states.items[index]);
	world_settle(world);
	while (job_state->started == NOT_STARTED && search->rounds_left &&
	       world_drain_only(world, ending))
		search->rounds_left--;
	bool starts = job_state->started != NOT_STARTED;
	if (starts) {
		*best = (struct endings){.work = work};
		describe(search->arena, world, best);
	}
	world_close(world);
	arena_release(&scratch);
	return starts;
}

static index_list without(struct arena *arena, index_list work, size_t first, size_t end)
{
	index_list rest = {0};
	for (size_t i = 0; i < work.count; i++)
		if (i < first || i >= end)
			PUSH(arena, rest, work.items[i]);
	return rest;
}

static bool find_enough(struct ending_search *search, struct endings *best)
{
	index_list all = search->candidates;
	for (size_t count = 1; search->rounds_left; count *= 2) {
		if (suffices(search, without(search->arena, all, count, all.count), best))
			return true;
		if (count >= all.count)
			break;
	}
	return false;
}

/* Leaves out `size` at a time, the least likely first. */
static bool spare_some(struct ending_search *search, size_t size, struct endings *best)
{
	bool spared = false;
	for (size_t end = best->work.count; end && search->rounds_left;) {
		size_t first = end - LESSER(size, end);
		spared |= suffices(search, without(search->arena, best->work, first, end), best);
		end = first;
	}
	return spared;
}

/* Tries each way to add `more` of the candidates from `next` on. */
static bool try_sets(struct ending_search *search, index_list chosen, size_t next, size_t more,
                     size_t *tries, struct endings *best)
{
	if (!more)
		return ++*tries <= MOST_OTHER_SETS && suffices(search, chosen, best);
	for (size_t i = next; i + more <= search->candidates.count && *tries < MOST_OTHER_SETS; i++) {
		index_list longer = without(search->arena, chosen, 0, 0);
		PUSH(search->arena, longer, search->candidates.items[i]);
		if (try_sets(search, longer, i + 1, more - 1, tries, best))
			return true;
	}
	return false;
}

bool find_least_work(struct ending_search *search, struct endings *endings)
{
	if (!find_enough(search, endings))
		return false;
	for (size_t size = endings->work.count / 2; size > 1; size /= 2)
		spare_some(search, size, endings);
	/* An ending can also let a rival in, so one that was needed may not be once another is gone. */
	while (spare_some(search, 1, endings))
		;
	if (!search->rounds_left)
		return false;
	struct endings smaller;
	size_t tries = 0;
	for (size_t size = 1; size < endings->work.count; size++)
		if (try_sets(search, (index_list){0}, 0, size, &tries, &smaller))
			*endings = smaller;
	return true;
}
