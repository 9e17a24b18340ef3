#ifndef DIAGNOSE_EVICTION_H
#define DIAGNOSE_EVICTION_H

#include "kubectl-mpijob/diagnose/inquiry.h"
#include "rules/nodes/filters.h"

/* With preempt or reclaim configured, says in the cause whether they could help. True if it did. */
bool consider_eviction(struct inquiry *inquiry, struct cause *cause, const struct gang *gang,
                       const struct node_policy *policy, task_list needed);

#endif
