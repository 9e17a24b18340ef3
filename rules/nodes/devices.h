#ifndef RULES_NODES_DEVICES_H
#define RULES_NODES_DEVICES_H

/* The devices that drivers publish, the claims that hold them, and those that a pod makes. */

#include "core/objects/device_objects.h"
#include "rules/nodes/claimants.h"

/* A published device. */
struct unit {
	const struct device *device;
	const struct device_slice *slice;
	size_t index;
	const struct device_claim *claim; /* that the snapshot shows it allocated to, or NULL */
	bool is_in_partial_pool;          /* the driver has yet to publish the rest */
	size_t picked_in;                 /* the latest allocation to have taken it */
	const struct task *picked_for;
};
typedef LIST(struct unit *) unit_list;

struct inventory {
	struct world *world;
	unit_list units;    /* all that some node reaches, of each pool's latest generation */
	unit_list *by_node; /* those that are a part of it */
	unit_list roaming;  /* the others */
	struct map users, selections, matches, misfits;
	struct {
		const struct device_option *option;
		unsigned char *matches;
	} latest; /* of `matches`, since one option is tried on many devices in a row */
	size_t allocations;
	bool gave_up; /* on a search, and supposed that it would succeed */
};

/* One entry of a pod's resourceClaims. */
struct pod_claim {
	struct object_name named;             /* the claim or template that the pod names */
	const struct device_claim *claim;     /* NULL if it has yet to be made, or is missing */
	const struct device_claim_spec *spec; /* NULL if there is neither claim nor template */
	bool is_shared;                       /* the pod names the claim itself */
};

struct inventory *inventory_of(struct world *world);
bool unit_is_reached(const struct unit *unit, const struct node_state *node_state);
unit_list units_on(struct arena *arena, const struct inventory *inventory,
                   const struct node_state *node_state);
struct pod_claim pod_claim(const struct world *world, const struct task *task,
                           const struct claim_use *use);
/* Whether the allocation that the snapshot shows still stands. Takes NULL. */
bool allocation_stands(const struct inventory *inventory, const struct device_claim *claim);
/* A pod that keeps it standing, or NULL. */
const struct task *claim_user(const struct inventory *inventory, const struct device_claim *claim);

#endif
