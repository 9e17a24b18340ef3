#ifndef RULES_VOLCANO_DEVICES_H
#define RULES_VOLCANO_DEVICES_H

/* Whether a scheduler allocates ResourceClaims. One that does not binds the pods all the same. */

#include "rules/volcano/scheduler.h"

#define DEVICE_GATE "DynamicResourceAllocation"
#define DEVICE_ARGUMENT "predicate." DEVICE_GATE "Enable"

enum device_support {
	DEVICES_ALLOCATED,
	DEVICES_MAY_BE_ALLOCATED, /* its flags or its configuration are unread */
	DEVICES_NEED_NEWER_RELEASE,
	DEVICES_NEED_PLUGIN,
	DEVICES_NEED_ARGUMENT,
	DEVICES_NEED_GATE,
};

enum device_support volcano_device_support(struct volcano_scheduler *scheduler);
struct refusal claims_never_allocated(const struct volcano_scheduler *scheduler,
                                      const struct job_state *job_state);

#endif
