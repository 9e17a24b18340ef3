#ifndef DIAGNOSE_STAGES_EVICTION_H
#define DIAGNOSE_STAGES_EVICTION_H

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/nodes/filters.h"

/* With preempt or reclaim configured, says in the cause whether they could help. True if it did. */
bool consider_eviction(struct findings *findings, struct cause *cause, const struct gang *gang,
                       const struct node_policy *policy, task_list needed);

#endif
