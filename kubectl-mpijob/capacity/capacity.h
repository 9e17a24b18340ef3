#ifndef CAPACITY_CAPACITY_H
#define CAPACITY_CAPACITY_H

/* What can I run now? What is idle, and the largest job that the models start in each queue. */

#include "kubectl-mpijob/capacity/idle.h"
#include "kubectl-mpijob/capacity/search.h"

/* The answer for one shape of worker. */
struct sizing {
	const char *resource; /* that the job is measured in */
	resources worker;
	struct stranding stranding;
	lane_list lanes; /* the same queues, in the same order, in every sizing */
};

struct capacity {
	const struct job *job; /* of -f, or NULL */
	const char *namespace;
	struct idle idle; /* empty if the nodes or the pods were not read */
	LIST(struct sizing) sizings;
	gap_list unread;
};

/* `job` is one that the question submits, or NULL. A NULL namespace takes every LocalQueue. */
bool measure_capacity(const struct question *question, const struct object *job,
                      const char *namespace, struct capacity *capacity, struct failure *failure);
void print_capacity(const struct question *question, const struct capacity *capacity);
void print_capacity_json(struct arena *arena, const struct capacity *capacity);

#endif
