#ifndef CORE_OBJECTS_STORAGE_OBJECTS_H
#define CORE_OBJECTS_STORAGE_OBJECTS_H

/* PersistentVolumeClaims, and what binds them. */

#include "core/objects/object.h"
#include "core/parts/pod_spec.h"

struct claim {
	struct object meta;
	struct volume_request request;
	const char *phase;
	const char *selected_node; /* where a scheduler has asked for its volume to be made, or NULL */
};

struct volume {
	struct object meta;
	const char *class_name, *volume_mode, *attributes_class, *phase;
	struct strings access_modes;
	quantity size;
	node_term_span nodes; /* absent if every node reaches it */
	struct {
		const char *namespace, *name, *uid;
	} claim;            /* that it is bound to or kept for; no name if none */
	const char *driver; /* of CSI, or NULL */
	bool is_disk;       /* of a built-in type that is attached to a node */
};

struct storage_class {
	struct object meta;
	const char *provisioner; /* NULL if its volumes are made by hand */
	node_term_span nodes;    /* allowedTopologies */
	bool waits_for_consumer, is_default;
};

/* A CSIDriver. */
struct storage_driver {
	struct object meta;
	bool attaches, tracks_capacity;
};

extern const struct saved_fields saved_claim, saved_volume, saved_storage_class;

void decode_claim(struct decoder *decoder, const struct node *node, struct object *object);
void decode_volume(struct decoder *decoder, const struct node *node, struct object *object);
void decode_storage_class(struct decoder *decoder, const struct node *node, struct object *object);
void decode_storage_driver(struct decoder *decoder, const struct node *node, struct object *object);

#endif
