#ifndef DIAGNOSE_STAGES_EMPTY_POOL_H
#define DIAGNOSE_STAGES_EMPTY_POOL_H

/* Enqueue waits for nodes, and an autoscaler waits for the pods that enqueue holds back. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/volcano/limit_refusals.h"

/* For a limit's refusal at enqueue. */
void examine_empty_pool(struct findings *findings, struct cause *cause,
                        const struct limit_refusal *refused);

#endif
