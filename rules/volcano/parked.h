#ifndef RULES_VOLCANO_PARKED_H
#define RULES_VOLCANO_PARKED_H

/* What parked work adds to a scheduler's sums, so that a cycle need not visit it. */

#include "rules/volcano/usage.h"

struct parked_queue {
	const char *name;
	int64_t gangs;
	struct gang_usage usage;
};

struct parked_sums {
	struct vector used; /* on the nodes that the scheduler sees */
	LIST(struct parked_queue *) queues;
	struct map by_name;
};

/* Adds the work to every scheduler's sums, or with a sign of -1 takes it out again. */
void volcano_count_parked(struct world *world, const struct job_state *job_state, int sign);
/* Whether some scheduler stopped in its latest cycle. */
bool volcano_is_stopped(const struct world *world);

#endif
