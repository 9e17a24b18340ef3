#ifndef RULES_KUEUE_TURNS_H
#define RULES_KUEUE_TURNS_H

/* The order of Workloads within a queue, and of the heads of several queues within a cycle. */

#include "rules/kueue/plan.h"

/* One ClusterQueue's waiting Workloads. */
struct line {
	workload_state_list waiting;
	size_t next;
	struct workload_state *head;
	struct plan plan;   /* the head's */
	size_t planned_at;  /* world->changes */
	struct line *stuck; /* under StrictFIFO: the line as it was when its head was refused */
};
typedef LIST(struct line *) line_list;

void sort_by_place_in_line(workload_state_list workload_states);
/* By their heads' plans. */
void sort_by_turn(struct world *world, line_list lines);

#endif
