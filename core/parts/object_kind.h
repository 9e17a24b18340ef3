#ifndef CORE_PARTS_OBJECT_KIND_H
#define CORE_PARTS_OBJECT_KIND_H

/* The record of a kind of object. objects/kind_table.c has all but the jobs', which jobs/ has. */

#include "core/parts/meta.h"
#include "core/parts/saved_fields.h"

struct snapshot;

/* When a live cluster is asked for the kind's list. A kind with no CRD there is never asked for. */
enum fetch_time {
	FETCH_WHEN_NEEDED, /* with the others, once the jobs alone do not settle the question */
	FETCH_WITH_JOBS,
	FETCH_FIRST,    /* with the jobs, and from every namespace */
	FETCH_IF_ASKED, /* only for a question that may be about such a job */
	FETCH_ON_DEMAND /* only as far as a step in cluster/live.c finds a use for it */
};

struct kind_info {
	const char *name;
	const char *title; /* for messages, where another kind has the same name; or NULL */
	const char *group; /* empty for the core group */
	const char *plural;
	const char *versions; /* space-separated, the preferred one first */
	const char *aliases;  /* what a user may type before the slash, the usual one first; or NULL */
	bool namespaced;
	bool custom;           /* defined by a CRD, so it may not be installed */
	bool may_be_off;       /* built in, and not served by every cluster */
	bool is_often_a_child; /* one that a known owner made is a part of that owner's work */

	bool stays_in_namespace; /* those of other namespaces cannot bear on a job */
	enum fetch_time fetch;
	/* Whether those of other namespaces bear on a job, where that depends on the cluster. */
	bool (*matters_elsewhere)(const struct snapshot *snapshot);

	size_t size; /* of its struct */
	/* Fills all but `meta`, which is filled by then. NULL if there is no more. */
	void (*decode)(struct decoder *decoder, const struct node *node, struct object *object);
	/* Whether rules or fixes may read the object's `source`. NULL for never. */
	bool (*keeps_source)(const struct object *object);

	const struct saved_fields *saved; /* NULL for a kind that is not saved this way */
};

/* The "v1" of "kubeflow.org/v1"; empty for NULL. */
const char *api_version_suffix(const char *api_version);
bool kind_matches(const struct kind_info *kind, const char *api_version, const char *name);

#endif
