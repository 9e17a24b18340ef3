#ifndef CORE_OBJECTS_RUNTIMES_H
#define CORE_OBJECTS_RUNTIMES_H

/* Jobs whose pods are written in another object, their runtime. */

#include "core/objects/snapshot.h"

static inline bool kind_is_runtime(enum kind kind)
{
	return kind == KIND_RUNTIME || kind == KIND_CLUSTER_RUNTIME;
}

static inline enum kind other_runtime_kind(enum kind kind)
{
	return kind == KIND_RUNTIME ? KIND_CLUSTER_RUNTIME : KIND_RUNTIME;
}

/* The kind of job that these are for. */
enum kind kind_with_runtime(void);
/* The kind that the job asks for; KIND_COUNT if that is no kind of runtime. */
enum kind job_runtime_kind(const struct job *job);
/* Or NULL. */
const struct object *snapshot_runtime(const struct snapshot *snapshot, const struct job *job);
/* Whether it is known not to exist. */
bool snapshot_lacks_runtime(const struct snapshot *snapshot, const struct job *job);
/* The job that its controller has made of this one, and that holds its pods; or NULL. */
const struct job *snapshot_built_child(const struct snapshot *snapshot, const struct job *job);
/* `root` is the tree of `job`. */
struct built_job build_job(struct arena *arena, const struct job *job, const struct node *root,
                           const struct node *runtime, struct version release);
/* The same from the snapshot's runtime. Zeroed if there is none, or if the job has no source. */
struct built_job snapshot_build_job(struct arena *arena, const struct snapshot *snapshot,
                                    const struct releases *releases, const struct job *job);
/*
 * The job with its roles: those of its child, which no later change of the runtime affects, or else
 * those that would be built. The job itself if it has no runtime, or if neither is there.
 */
const struct job *snapshot_resolve_job(struct arena *arena, const struct snapshot *snapshot,
                                       const struct releases *releases, const struct job *job);

#endif
