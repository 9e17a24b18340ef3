#ifndef CORE_OBJECTS_NETWORK_POLICY_H
#define CORE_OBJECTS_NETWORK_POLICY_H

#include "core/objects/object.h"

struct policy_peer {
	selector pods, namespaces; /* each absent if it is not written */
	int64_t is_address_block;
};

struct policy_port {
	const char *protocol;
	const char *name;    /* of a container's port, or NULL */
	int64_t first, last; /* 0 and 65535 for all */
};

/* With no peers it allows every peer, and likewise for ports. */
struct policy_rule {
	SPAN(struct policy_peer) peers;
	SPAN(struct policy_port) ports;
};

enum direction { INGRESS, EGRESS, DIRECTION_COUNT };

struct network_policy {
	struct object meta;
	selector pods;
	bool isolates[DIRECTION_COUNT];
	SPAN(struct policy_rule) rules[DIRECTION_COUNT];
};

void decode_network_policy(struct decoder *decoder, const struct node *node, struct object *object);

#endif
