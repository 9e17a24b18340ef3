#ifndef RULES_NODES_DEVICE_OBSTACLES_H
#define RULES_NODES_DEVICE_OBSTACLES_H

/* What keeps a pod's claims from being allocated on any node, however idle the cluster. */

#include "rules/nodes/device_allocation.h"

struct device_obstacle {
	enum {
		DEVICES_ARE_THERE,
		DEVICE_OBJECT_MISSING, /* the claim, its template or its class */
		DEVICE_CLAIM_DELETED,
		DEVICE_UNMATCHED,      /* no device suits the request */
		DEVICE_SELECTOR_FAILS, /* on one device, which stops the search on all nodes */
		DEVICE_CONSTRAINT_UNMET,
	} reason;
	struct object_name object;
	struct pod_claim claim;
	const struct device_option *option; /* NULL if it is not about one request */
	size_t *full_at;         /* see devices_are_free; NULL where other nodes bear on the answer */
	const struct unit *unit; /* that a selector fails on */
};

/* Whether the kinds were read that say which devices there are, and which suit the pod. */
bool devices_are_read(const struct world *world);
const struct device_obstacle *device_obstacle(const struct node_query *query);
/* Whether the node has at least one device for each request. */
bool node_offers_devices(struct world *world, const struct task *task,
                         const struct node_state *node_state);
/* What the model leaves out of the allocation of the pod's claims, or NULL. */
const char *device_blind_spot(struct arena *arena, struct world *world, const struct task *task);

#endif
