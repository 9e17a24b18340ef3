#ifndef RULES_SIMULATION_PROFILE_H
#define RULES_SIMULATION_PROFILE_H

/* What any piece of work asks for, where, and for how long, whichever systems it goes through. */

#include "rules/model/world.h"

/* Each may be NULL or empty. */
struct queues {
	const char *named;                  /* its LocalQueue, or else its Volcano queue */
	const char *cluster_queue, *cohort; /* the cohort at the root */
	string_list volcano;                /* its own, and then each parent */
};

/* The result lives in the arena, and outlasts the world. */
struct queues queues_of(struct arena *arena, struct world *world,
                        const struct job_state *job_state);
bool queues_include(const struct queues *queues, const char *name);
/* Of all its pods, whether or not they exist. */
resources requests_of(struct arena *arena, const struct job_state *job_state);
/* When it was created or last evicted; 0 if that is not known. */
int64_t held_since(const struct job_state *job_state);

enum { NO_DEADLINE = -1 };
/* The most seconds that its deadlines leave it: from now if it runs, and else from its start. */
int64_t seconds_left(const struct world *world, const struct job_state *job_state);

#endif
