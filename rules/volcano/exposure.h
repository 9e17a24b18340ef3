#ifndef RULES_VOLCANO_EXPOSURE_H
#define RULES_VOLCANO_EXPOSURE_H

/* For a job with pods on nodes: whom Volcano could evict it for, and whom it has. */

#include "rules/model/protection.h"

void volcano_add_exposure(struct world *world, const struct job_state *job_state,
                          exposure_list *exposures);
bool volcano_find_past_eviction(struct world *world, const struct job_state *job_state,
                                struct past_eviction *past);

#endif
