#ifndef PLUGIN_CLUSTER_FILES_REDACT_H
#define PLUGIN_CLUSTER_FILES_REDACT_H

#include "core/objects/object.h"
#include "core/parts/saved_fields.h"

/*
 * A copy of `node`, from which `object` was decoded, that decodes to the same facts, and is fit to
 * publish once `withhold` has seen it. NULL for a ConfigMap, or a Deployment of no component.
 */
struct node *redact(struct arena *arena, const struct object *object, const struct node *node);
struct node *redact_to(struct arena *arena, const struct node *node,
                       const struct saved_fields *saved_fields);
/* Whether it could be a name, a number, a path or a list of those: no address and no sentence. */
bool text_is_plain(const char *text);

#endif
