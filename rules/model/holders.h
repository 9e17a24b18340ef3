#ifndef RULES_MODEL_HOLDERS_H
#define RULES_MODEL_HOLDERS_H

/* Who has what a job is short of. */

#include "rules/model/world.h"

/* A job or a queue, and what it has in cores, bytes or devices. */
struct holding {
	const struct job_state *job_state;
	const struct object *queue;
	double amount;
	struct {
		int64_t weight;
		double asked, used;
	} share; /* of a queue whose amount is its deserved share */
};

/* Amounts by holder. It lasts until the world's next cycle. */
struct tally {
	LIST(struct holding *) entries;
	struct map by_job;
};

/*
 * All the jobs that are short of one thing share its tally, which keeps a list of them linear.
 * True if it is new, and must be filled.
 */
bool shared_tally(struct world *world, const void *scope, int dimension, struct tally **tally);
void tally_add(struct world *world, struct tally *tally, const struct job_state *job_state,
               double units);
void tally_add_queue(struct world *world, struct tally *tally, struct holding holding);
/* Adds those of the pods that hold room. */
void tally_add_pods(struct world *world, struct tally *tally, task_list tasks, int dimension);
/* For a job that is in the way, whatever it holds. */
const struct tally *tally_of_one(struct world *world, const struct job_state *job_state);

#endif
