#ifndef RULES_NODES_DEVICE_QUOTA_H
#define RULES_NODES_DEVICE_QUOTA_H

/* A ResourceQuota counts each claim as it is made. A pod whose claim is refused waits for it. */

#include "rules/nodes/devices.h"

/* Whether a quota refuses some of the claims that have yet to be made for the job's pods. */
bool find_device_quota_refusal(struct world *world, const struct job_state *job_state,
                               struct refusal *refusal);

#endif
