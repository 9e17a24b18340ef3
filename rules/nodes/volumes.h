#ifndef RULES_NODES_VOLUMES_H
#define RULES_NODES_VOLUMES_H

/* How each claim that a pod mounts is bound to a volume, or would be. */

#include "core/objects/storage_objects.h"
#include "rules/nodes/claimants.h"

typedef LIST(const struct volume *) volume_list;

/* Why a volume is not given to a claim, from the farthest miss to the nearest. */
enum volume_miss {
	MISS_CLASS,
	MISS_TAKEN,
	MISS_LABELS,
	MISS_VOLUME_MODE,
	MISS_ACCESS_MODE,
	MISS_SIZE,
	MISS_NONE,
};

struct binding {
	enum {
		BINDING_UNREAD,
		BINDING_SETTLED,        /* it has a volume, or is about to get one */
		BINDING_FIRST_CONSUMER, /* the node of the first pod decides */
		/* The rest keep the pod off every node. */
		BINDING_CLAIM_DELETED,
		BINDING_LOST,
		BINDING_CLASS_MISSING,
		BINDING_NO_VOLUME,
		BINDING_NOT_PROVISIONED,
	} state;
	const char *name;          /* of the claim; or of the pod's volume, if it has yet to be made */
	const struct claim *claim; /* or NULL */
	const struct volume_request *request;
	const char *class_name;                    /* with the default filled in; empty for none */
	const struct storage_class *storage_class; /* or NULL */
	const struct volume *volume;               /* NULL if it has none, or that was not read */
	volume_list candidates;                    /* for the first consumer; the smallest first */
	const struct event *failure;               /* of its provisioner, or NULL */
	bool is_per_pod;
};
typedef LIST(const struct binding *) binding_list;

/* Of the claims that exist or that the pod's own templates make. They last as long as the world. */
binding_list bindings_of(struct world *world, const struct task *task);
bool binding_stops_pod(const struct binding *binding);
/* The first of the pod's that keeps it off every node, or NULL. */
const struct binding *stopping_binding(struct world *world, const struct task *task);
enum volume_miss volume_miss(const struct binding *binding, const struct volume *volume);
/* By its node affinity, and by its zone and region labels. */
bool volume_is_reached(const struct volume *volume, const struct node_state *node_state);
bool binding_can_provision(const struct binding *binding, const struct node_state *node_state);
bool binding_allows(const struct binding *binding, const struct node_state *node_state);
bool binding_is_for_one_pod(const struct binding *binding);
/* Whether it is attached to one node at a time, which no scheduler takes into account. */
bool binding_is_for_one_node(const struct world *world, const struct binding *binding);
bool task_mounts(const struct task *task, const struct claim *claim);
/* The CSIDriver of its volume or its provisioner, or NULL. */
const struct storage_driver *binding_driver(const struct world *world,
                                            const struct binding *binding);

#endif
