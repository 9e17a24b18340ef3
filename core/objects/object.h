#ifndef CORE_OBJECTS_OBJECT_H
#define CORE_OBJECTS_OBJECT_H

/* Objects of any kind. */

#include "core/objects/kind.h"

/* The struct of the object's kind, or NULL for any other kind. */
struct object *decode_object(struct decoder *decoder, const struct node *node);
/* Sets its `source`, if rules or fixes may read that. */
void object_keep_source(struct arena *arena, struct object *object, const struct node *node);

/* By kind and name, and by uid where both have one. */
bool object_is_owned_by(const struct object *object, const struct object *owner);
/* Older first, then by namespace and name; what is only proposed comes last. */
int object_compare_age(const struct object *a, const struct object *b);
/* "Queue/research" */
const char *object_reference(struct arena *arena, const struct object *object);
/* "MPIJob ml/train", or "Queue research" */
const char *object_title(struct arena *arena, const struct object *object);
/* The tree of `source`, or NULL. */
struct node *object_tree(struct arena *arena, const struct object *object);

#endif
