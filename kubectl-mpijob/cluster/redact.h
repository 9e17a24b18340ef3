#ifndef PLUGIN_CLUSTER_REDACT_H
#define PLUGIN_CLUSTER_REDACT_H

#include "core/object.h"

/*
 * A copy of `node`, from which `object` was decoded, that is fit to publish and decodes to the
 * same facts. NULL for an object that is left out: a ConfigMap, or a Deployment of no component.
 */
struct node *redact(struct arena *arena, const struct object *object, const struct node *node);

#endif
