#ifndef RULES_SIMULATION_EVICTORS_H
#define RULES_SIMULATION_EVICTORS_H

/* Asks every system that can evict about one job. */

#include "rules/model/protection.h"

/* For a running job: one entry for each system that has a say over it. */
exposure_list find_exposures(struct world *world, const struct job_state *job_state);
/* The latest that the cluster reports, if any. */
bool find_past_eviction(struct world *world, const struct job_state *job_state,
                        struct past_eviction *latest);

#endif
