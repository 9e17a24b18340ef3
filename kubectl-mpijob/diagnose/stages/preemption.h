#ifndef DIAGNOSE_STAGES_PREEMPTION_H
#define DIAGNOSE_STAGES_PREEMPTION_H

/* Puts into words what kube-scheduler's preemption, and its taking pods one by one, leave open. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/nodes/refusals.h"

/* For pods that found no nodes, of which `cause` tells. Does nothing for another scheduler's. */
void examine_preemption(struct findings *findings, struct cause *cause,
                        const struct node_refusal *refused, task_list pending);

#endif
