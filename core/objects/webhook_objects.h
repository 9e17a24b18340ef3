#ifndef CORE_OBJECTS_WEBHOOK_OBJECTS_H
#define CORE_OBJECTS_WEBHOOK_OBJECTS_H

/* Admission webhooks, and the Services and endpoints behind them. */

#include "core/objects/object.h"

#define SERVICE_NAME_LABEL "kubernetes.io/service-name"

struct webhook_rule {
	struct strings operations, groups, versions, resources;
	const char *scope;
};

struct webhook {
	const char *name;
	const char *service_namespace, *service; /* NULL if it is called at a URL */
	SPAN(struct webhook_rule) rules;
	selector namespace_selector, object_selector;
	struct strings conditions; /* in CEL */
	bool fails_open;
	bool matches_exactly; /* no other version of a resource is converted for it */
};

/* Validating or mutating. */
struct webhook_configuration {
	struct object meta;
	SPAN(struct webhook) webhooks;
};

struct service {
	struct object meta;
	label_set pod_labels;
	bool is_external_name;
};

struct endpoint_slice {
	struct object meta;
	bool has_ready_endpoint;
};

void decode_webhook_configuration(struct decoder *decoder, const struct node *node,
                                  struct object *object);
void decode_service(struct decoder *decoder, const struct node *node, struct object *object);
void decode_endpoint_slice(struct decoder *decoder, const struct node *node, struct object *object);

#endif
