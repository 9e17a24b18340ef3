#include "kubectl-mpijob/diagnose/findings/built_edits.h"

#include "core/base/text.h"
#include "core/objects/runtimes.h"

static bool is_built_part(const struct job *job, struct arena *arena, const char *pointer)
{
	return text_starts(pointer, pointer_below(arena, "/spec", job->type->role_list)) ||
	       text_among(pointer, "/spec/podGroupPolicy /spec/startupPolicy");
}

static const struct node *root_of(const struct node *node)
{
	while (node->parent)
		node = node->parent;
	return node;
}

/* Every later job of that runtime gets the change too, so the summary must say so. */
static void edit_runtime(struct arena *arena, struct remedy *remedy, const struct object *runtime,
                         struct edit edit)
{
	bool is_first = true;
	EACH_AT(earlier, remedy->edits)
		is_first = is_first && earlier->target != runtime;
	if (is_first && remedy->summary)
		remedy->summary = arena_printf(arena, "%s, by changing %s for all its jobs",
		                               remedy->summary, object_title(arena, runtime));
	if (runtime->kind == KIND_CLUSTER_RUNTIME)
		remedy->actor = BY_BOTH;
	PUSH(arena, remedy->edits, (struct edit){EDIT_PATCH, runtime, edit.pointer, edit.value});
	if (!edit.target->proposed)
		PUSH(arena, remedy->edits, (struct edit){EDIT_RESUBMIT, edit.target, NULL, NULL});
}

bool add_built_edit(struct arena *arena, const struct world *world, struct remedy *remedy,
                    struct edit edit)
{
	const struct job *job =
		edit.target && kind_is_job(edit.target->kind) ? AS(job, edit.target) : NULL;
	if (!job || !job->type->runtime || !is_built_part(job, arena, edit.pointer))
		return false;
	const struct snapshot *snapshot = world->snapshot;
	struct built_job built = snapshot_build_job(arena, snapshot, &world->premises->releases, job);
	const struct node *node = NULL;
	size_t length = strlen(edit.pointer);
	for (; built.root && length; length--) {
		node = strchr("/", edit.pointer[length])
		           ? node_at_pointer(built.root, arena_strndup(arena, edit.pointer, length))
		           : NULL;
		if (node && map_get_at(&built.tracing.origins, node))
			break;
	}
	if (!node || (!edit.value && edit.pointer[length]))
		return true;
	const struct node *origin = traced_origin(&built.tracing, node);
	edit.pointer = arena_printf(arena, "%s%s", node_pointer(arena, origin), edit.pointer + length);
	if (kind_of(root_of(origin)) == job->meta.kind)
		PUSH(arena, remedy->edits, edit);
	else
		edit_runtime(arena, remedy, snapshot_runtime(snapshot, job), edit);
	return true;
}
