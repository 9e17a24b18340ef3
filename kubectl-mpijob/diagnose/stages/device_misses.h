#ifndef DIAGNOSE_STAGES_DEVICE_MISSES_H
#define DIAGNOSE_STAGES_DEVICE_MISSES_H

/* For a request that no device suits: what it asks for, beside what the devices have. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/nodes/device_obstacles.h"

/* `subject` is as in: the worker's ResourceClaimTemplate "gpus". */
void add_unmatched_cause(struct findings *findings, const struct refusal *refusal,
                         const struct device_obstacle *obstacle, const char *subject);

#endif
