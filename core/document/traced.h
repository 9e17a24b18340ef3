#ifndef CORE_DOCUMENT_TRACED_H
#define CORE_DOCUMENT_TRACED_H

/* A tree that is put together from others, and remembers where each of its nodes was written. */

#include "core/base/map.h"
#include "core/document/node.h"

struct tracing {
	struct arena *arena;
	struct map origins; /* by the address of the new node */
};

/* NULL for NULL. */
struct node *traced_copy(struct tracing *tracing, const struct node *node);
/* Returns `made`, as a value that was worked out from `origin`. That may be NULL. */
struct node *traced_from(struct tracing *tracing, struct node *made, const struct node *origin);
/* The map at a dot-separated path, which is made if need be. */
struct node *traced_map(struct tracing *tracing, struct node *map, const char *path);
/* Sets the member to a copy of the value, unless that is NULL. */
void traced_set(struct tracing *tracing, struct node *map, const char *key,
                const struct node *value);
/* Puts the item in the map's list, in the place of any that has its name. */
void traced_upsert(struct tracing *tracing, struct node *map, const char *list, struct node *item);
/* One member of a strategic merge patch for a pod, or for what holds pods. It adds no container. */
void traced_merge(struct tracing *tracing, struct node *map, const char *key,
                  const struct node *patch);
/* Where the node was written, or else the nearest one above it that was; NULL if none. */
const struct node *traced_origin(const struct tracing *tracing, const struct node *node);

#endif
