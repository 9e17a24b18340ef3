#ifndef CORE_OBJECTS_SNAPSHOT_H
#define CORE_OBJECTS_SNAPSHOT_H

/* A cluster, or a set of manifests, at one moment: compact objects, and what was not read. */

#include "core/base/answer.h"
#include "core/jobs/job.h"
#include "core/objects/object.h"
#include "core/objects/pod_log.h"

#define NAMESPACE_NAME_LABEL "kubernetes.io/metadata.name"

enum extent {
	EXTENT_UNREAD,    /* single objects may be present, but absence proves nothing */
	EXTENT_NAMESPACE, /* complete within the snapshot's namespace */
	EXTENT_ALL,
};

typedef LIST(const struct object *) object_list;

struct shelf {
	object_list objects;
	struct map by_name;
	enum extent extent;
	const char *why_unread; /* such as "forbidden", or NULL */
	struct strings served;  /* API versions, from discovery; absent if it was not asked */
	bool borrowed;          /* still the base's, in an overlay */
};

/* Everything lives in the arena. Once filled, any number of threads may read it. */
struct snapshot {
	struct pool pool;
	struct shelf shelves[KIND_COUNT];
	const char *namespace; /* the one that EXTENT_NAMESPACE covers */
	pod_log_list logs;     /* of the job that is asked about */
	int64_t time;
	bool assembled; /* from files that do not say how much was read */
};

struct snapshot *snapshot_new(struct arena *arena);
/* A copy to edit, which shares the base's objects and must not outlive it. */
struct snapshot *snapshot_overlay(struct arena *arena, const struct snapshot *base);

/* Decodes into the snapshot's pool, without adding. NULL for a kind that snapshots do not hold. */
struct object *snapshot_decode(struct snapshot *snapshot, const struct node *node,
                               struct arena *scratch);
/* Adds the object, in the place of any of the same kind, namespace and name. */
void snapshot_put(struct snapshot *snapshot, const struct object *object);
/* snapshot_decode, then snapshot_put. */
const struct object *snapshot_add(struct snapshot *snapshot, const struct node *node,
                                  struct arena *scratch);
/* Removes each object of the kind for which `doomed` is true. */
void snapshot_remove_if(struct snapshot *snapshot, enum kind kind,
                        bool (*doomed)(const struct object *, const void *context),
                        const void *context);
/* Forgets a kind's objects and marks it unread, as when a list must start again. */
void snapshot_clear(struct snapshot *snapshot, enum kind kind);

/* The namespace is ignored for a cluster-scoped kind. */
const struct object *snapshot_find(const struct snapshot *snapshot, enum kind kind,
                                   const char *namespace, const char *name);
/* The job that the controller has made for one role of this one, or NULL. */
const struct object *snapshot_child_job(struct arena *arena, const struct snapshot *snapshot,
                                        const struct job *job);
/* One of the Jobs of a step, or NULL. */
const struct object *snapshot_step_job(struct arena *arena, const struct snapshot *snapshot,
                                       const struct job *job, const struct role *role,
                                       int64_t index);
/* Whether every object of the kind in the namespace is here; NULL asks about the whole cluster. */
bool snapshot_covers(const struct snapshot *snapshot, enum kind kind, const char *namespace);
/* Whether an object that is named is known not to exist. */
bool snapshot_lacks(const struct snapshot *snapshot, enum kind kind, const char *namespace,
                    const char *name);
/* Whether the cluster serves a custom kind at that version, or for NULL at any. */
enum answer snapshot_serves(const struct snapshot *snapshot, enum kind kind, const char *version);
/* The apiVersion to create an object of the kind with. */
const char *snapshot_api_version(struct arena *arena, const struct snapshot *snapshot,
                                 enum kind kind);
/* The name of that kind, in that namespace, which `name` most likely misspells, or NULL. */
const char *snapshot_near_name(const struct snapshot *snapshot, enum kind kind,
                               const char *namespace, const char *name);

/* Unknown if the selector needs labels of a Namespace that was not read. */
enum answer namespace_matches(const struct snapshot *snapshot, selector wanted,
                              const char *namespace);

#define EACH_OBJECT(type, name, snapshot, kind) \
	for (const struct type *const *name##_at = \
	         (const struct type *const *)(const void *)(snapshot)->shelves[kind].objects.items, \
	                              *const *name##_first = name##_at, *(name); \
	     name##_at && name##_at < name##_first + (snapshot)->shelves[kind].objects.count && \
	     ((name) = *name##_at, 1); \
	     name##_at++)

#endif
