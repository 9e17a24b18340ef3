#ifndef CHANGES_STOPPED_QUEUES_H
#define CHANGES_STOPPED_QUEUES_H

#include "kubectl-mpijob/changes/changes.h"

/* The queues that take jobs in one world, and none in the other. */
stopped_queue_list find_stopped_queues(struct arena *arena, struct world *before,
                                       struct world *after);

#endif
