#ifndef RULES_SIMULATION_LEAST_WORK_H
#define RULES_SIMULATION_LEAST_WORK_H

/*
 * Searches for the least work whose end starts a job. Each try is a replay in a new world, so work
 * goes by its index in world->job_states, which is the same in each.
 */

#include "rules/model/world.h"

typedef LIST(size_t) index_list;

struct ending_search {
	struct arena *arena;
	const struct snapshot *snapshot;
	const struct premises *premises;
	size_t job;
	index_list candidates; /* the likeliest first */
	size_t rounds_left;    /* for all the replays together */
};

struct endings {
	index_list work;
	LIST(int) rounds;  /* in which each of them ends: 1 for what runs now */
	bool *has_started; /* of all the work, by the time that the job has */
};

/* None of the result can be spared. False if there is none, or the rounds ran out. */
bool find_least_work(struct ending_search *search, struct endings *endings);

#endif
