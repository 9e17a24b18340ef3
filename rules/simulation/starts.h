#ifndef RULES_SIMULATION_STARTS_H
#define RULES_SIMULATION_STARTS_H

/* The order in which the models start the work that was waiting. */

#include "rules/model/world.h"

struct start {
	struct job_state *job_state;
	int round;
	int64_t admitted_at; /* by the model of Kueue, or 0 */
	size_t placed_at;
	LIST(struct placed_pod {
		const struct pod_shape *shape;
		const struct node_state *node_state;
	}) pods;
};
typedef LIST(struct start *) start_list;

/* For work that has just started. That which ran in the snapshot is left out. */
void record_start(struct world *world, struct job_state *job_state);
/* The first start of each, the earliest first. */
start_list starts_in_order(struct arena *arena, const struct world *world);

#endif
