#ifndef RULES_SIMULATION_BACKLOG_H
#define RULES_SIMULATION_BACKLOG_H

/*
 * Keeps a long drain from visiting every waiting job in every round. Only the front of each line
 * stays in the world's lists. The rest is parked: it holds and asks for what it did, and takes no
 * turn until the jobs ahead of it have started or have proved stuck.
 */

#include "rules/model/world.h"

/* Before a round settles. Parks nothing while visiting every job is still cheap. */
void backlog_advance(struct world *world);
/*
 * When nothing in the world's lists can move: brings on the next jobs, or at last all of them.
 * False if nothing was parked.
 */
bool backlog_pass_over(struct world *world);

#endif
