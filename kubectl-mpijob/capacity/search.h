#ifndef CAPACITY_SEARCH_H
#define CAPACITY_SEARCH_H

/* Finds the most workers that start in each queue, by submitting jobs as diagnose -f does. */

#include "kubectl-mpijob/capacity/lanes.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* `slots`, the workers that the nodes have room for, only says where to look first. */
void search_lanes(const struct question *question, struct world *world, lane_list lanes,
                  int64_t slots);

#endif
