#ifndef CORE_OBJECTS_OBJECT_H
#define CORE_OBJECTS_OBJECT_H

/* What every kind has. Each kind's struct starts with one, named `meta`. */

#include "core/objects/kind.h"
#include "core/objects/labels.h"

struct condition {
	const char *type, *status, *reason, *message;
	int64_t since;
};

/* The controlling owner reference. */
struct owner {
	const char *api_version, *kind, *name, *uid;
};

struct object {
	enum kind kind;
	bool deleting;
	bool proposed;  /* comes from a file of changes, and has not been submitted */
	bool ambiguous; /* the files of a lint run define it twice, differently: trust only its name */
	const char *api_version;
	const char *name;
	const char *namespace; /* empty for a cluster-scoped kind, or if a manifest names none */
	const char *uid;
	int64_t created;
	label_set labels;
	label_set annotations; /* only those that a scheduler or an operator reads */
	const struct owner *owner;
	SPAN(struct condition) conditions;
	/* Compact JSON of the kinds that rules and fixes read again; otherwise NULL. */
	const char *source;
};

#define AS(type, object) ((const struct type *)(const void *)(object))

/* The struct of the object's kind, or NULL for any other kind. */
struct object *decode_object(struct decoder *decoder, const struct node *node);
label_set decode_annotations(struct decoder *decoder, const struct node *map);
bool annotation_is_read(const char *key);

const struct condition *object_condition(const struct object *object, const char *type);
/* The condition, if its status is True. */
const struct condition *object_is(const struct object *object, const char *type);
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
