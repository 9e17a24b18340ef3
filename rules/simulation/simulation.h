#ifndef RULES_SIMULATION_SIMULATION_H
#define RULES_SIMULATION_SIMULATION_H

/* Runs Kueue, the operators and the schedulers over a world, in the order that a job meets them. */

#include "rules/model/world.h"

/* The cluster as it is, before any model has acted. The arguments must outlive the world. */
struct world *world_open(struct arena *arena, const struct snapshot *snapshot,
                         const struct premises *premises);
/* Runs cycles until one changes nothing. */
void world_settle(struct world *world);
/* Takes away the work that ends by itself, and settles again. False if there was none. */
bool world_drain(struct world *world);
/* The same for some of the work alone. It parks none. */
bool world_drain_only(struct world *world, job_state_list job_states);
/* Whether the next round of a drain would end it, or some of its pods. */
bool job_frees_room(const struct job_state *job_state);
/* Whether it holds what it has until someone removes it. */
bool job_stays(const struct job_state *job_state);
void world_close(struct world *world);

#endif
