#ifndef CORE_PARTS_META_H
#define CORE_PARTS_META_H

/* What every kind has. Each kind's struct starts with one, named `meta`. */

#include "core/parts/labels.h"

/* On a saved job, which has lost its commands: the ids of the launch rules that they raised. */
#define SAVED_FLAWS_ANNOTATION "kubectl-mpijob/launch-rules"

#define LEADER_SET_LABEL "leaderworkerset.sigs.k8s.io/name"

struct condition {
	const char *type, *status, *reason, *message;
	int64_t since;
};

/* The controlling owner reference. */
struct owner {
	const char *api_version, *kind, *name, *uid;
};

struct object {
	unsigned kind; /* an `enum kind`, whose numbers follow from the list of job types */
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
	const struct owner *sponsor; /* of a Workload or a group: its first owner that is no pod */
	SPAN(struct condition) conditions;
	/* Compact JSON of the kinds that rules and fixes read again; otherwise NULL. */
	const char *source;
};

#define AS(type, object) ((const struct type *)(const void *)(object))

label_set decode_annotations(struct decoder *decoder, const struct node *map);
bool annotation_is_read(const char *key);

const struct condition *object_condition(const struct object *object, const char *type);
/* The condition, if its status is True. */
const struct condition *object_is(const struct object *object, const char *type);

#endif
