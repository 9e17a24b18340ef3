#ifndef RULES_LAUNCH_FAILURE_POLICIES_H
#define RULES_LAUNCH_FAILURE_POLICIES_H

/* Whether NetworkPolicies surely drop a connection. What may allow one counts as allowing it. */

#include "core/objects/network_policy.h"
#include "core/objects/snapshot.h"

enum {
	ANY_PORT = 0,   /* one that the kernel chooses */
	SOME_PORT = -1, /* a fixed one, which the log does not name */
};

struct traffic {
	const char *namespace;
	label_set from, to;
	int64_t port;
};

/* A policy that isolates the pod in that direction, if none allows the traffic; else NULL. */
const struct object *blocking_policy(const struct snapshot *snapshot, const struct traffic *traffic,
                                     enum direction direction);
/* The same for a pod's questions to any DNS server. */
const struct object *policy_blocking_dns(const struct snapshot *snapshot, const char *namespace,
                                         label_set pod);

#endif
