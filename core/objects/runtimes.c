#include "core/objects/runtimes.h"

#include "core/base/text.h"
#include "core/objects/component.h"

enum kind kind_with_runtime(void)
{
	enum kind kind = 0;
	while (!job_types[kind]->runtime)
		kind++;
	return kind;
}

enum kind job_runtime_kind(const struct job *job)
{
	for (enum kind kind = KIND_RUNTIME; kind_is_runtime(kind); kind++)
		if (text_equal(job->runtime.kind, kind_info(kind)->name) &&
		    text_equal(job->runtime.group, kind_info(kind)->group))
			return kind;
	return KIND_COUNT;
}

const struct object *snapshot_runtime(const struct snapshot *snapshot, const struct job *job)
{
	enum kind kind = job_runtime_kind(job);
	const struct object *found =
		snapshot_find(snapshot, kind, job->meta.namespace, job->runtime.name);
	if (found || kind != KIND_RUNTIME)
		return found;
	/* A manifest that names no namespace is taken to go where the other does. */
	EACH(runtime, snapshot->shelves[kind].objects)
		if (text_equal(runtime->name, job->runtime.name) &&
		    (!*runtime->namespace || !*job->meta.namespace))
			return runtime;
	return NULL;
}

bool snapshot_lacks_runtime(const struct snapshot *snapshot, const struct job *job)
{
	enum kind kind = job_runtime_kind(job);
	return kind == KIND_COUNT || (snapshot_covers(snapshot, kind, job->meta.namespace) &&
	                              !snapshot_runtime(snapshot, job));
}

const struct job *snapshot_built_child(const struct snapshot *snapshot, const struct job *job)
{
	if (!job->type->runtime || job->meta.proposed)
		return NULL;
	const struct object *child = snapshot_find(snapshot, kind_of_type(job->type->child),
	                                           job->meta.namespace, job->meta.name);
	return child && object_is_owned_by(child, &job->meta) ? AS(job, child) : NULL;
}

struct built_job build_job(struct arena *arena, const struct job *job, const struct node *root,
                           const struct node *runtime, struct version release)
{
	struct built_job built = {.tracing.arena = arena, .job = arena_copy(arena, job, sizeof(*job))};
	built.job->is_resolved = true;
	job->type->runtime->build(&built, root, runtime, release);
	return built;
}

struct built_job snapshot_build_job(struct arena *arena, const struct snapshot *snapshot,
                                    const struct releases *releases, const struct job *job)
{
	const struct object *runtime = snapshot_runtime(snapshot, job);
	const struct node *root = runtime ? object_tree(arena, &job->meta) : NULL;
	if (!root)
		return (struct built_job){0};
	const struct deployment *deployment = component_deployment(snapshot, COMPONENT_TRAINER);
	struct version release = releases->chosen[job_project(job)];
	if (!version_known(release) &&
	    !(deployment && version_parse(job_project(job), deployment->tag, &release)))
		release = release_newest(job_project(job));
	return build_job(arena, job, root, object_tree(arena, runtime), release);
}

const struct job *snapshot_resolve_job(struct arena *arena, const struct snapshot *snapshot,
                                       const struct releases *releases, const struct job *job)
{
	if (!job->type->runtime)
		return job;
	const struct job *child = snapshot_built_child(snapshot, job);
	if (!child) {
		const struct job *built = snapshot_build_job(arena, snapshot, releases, job).job;
		return built ? built : job;
	}
	struct job *resolved = arena_copy(arena, job, sizeof(*job));
	resolved->is_resolved = true;
	job->type->runtime->adopt(resolved, child);
	return resolved;
}
