#include "kubectl-mpijob/diagnose/findings/question.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/findings/edit.h"

struct snapshot *question_overlay(struct question *question, struct arena *arena)
{
	struct snapshot *overlay = snapshot_overlay(arena, question->snapshot);
	question->snapshot = overlay;
	question->is_hypothetical = true;
	/* With no spare room, the next push copies these lists and leaves the original's alone. */
	question->premises.submitted.capacity = question->premises.submitted.count;
	question->premises.withdrawn.capacity = question->premises.withdrawn.count;
	return overlay;
}

struct object *question_decode(const struct question *question, const struct node *root)
{
	struct pool pool = {.arena = question->arena};
	return decode_object(&(struct decoder){&pool, question->arena, true}, root);
}

void suppose_deleted(struct question *question, const struct object *object)
{
	const object_list submitted = question->premises.submitted;
	EACH(namesake, submitted) {
		if (namesake->kind != object->kind || !text_equal(namesake->name, object->name) ||
		    !text_equal(namesake->namespace, object->namespace))
			continue;
		question->premises.submitted = (object_list){0};
		EACH(job, submitted)
			if (job != namesake)
				PUSH(question->arena, question->premises.submitted, job);
	}
	const struct object *stored =
		snapshot_find(question->snapshot, object->kind, object->namespace, object->name);
	if (stored)
		PUSH(question->arena, question->premises.withdrawn, stored);
}

static void set_field(struct arena *arena, struct node *root, const char *pointer,
                      const struct node *value)
{
	struct edit edit = {.pointer = pointer, .value = value};
	apply_edits(arena, root, (edit_list){&edit, 1, 1});
}

/* What the server and the controllers would keep or add. */
static void complete(struct arena *arena, struct node *root, const struct object *old)
{
	const struct node *stored = old ? object_tree(arena, old) : NULL;
	if (node_get(stored, "status"))
		set_field(arena, root, "/status", node_get(stored, "status"));
	else if (kind_of(root) == KIND_QUEUE && !node_find(root, "status.state"))
		set_field(arena, root, "/status/state", node_new_string(arena, "Open"));
	if (!old)
		return;
	set_field(arena, root, "/metadata/uid", node_new_string(arena, old->uid));
	set_field(arena, root, "/metadata/creationTimestamp",
	          node_new_string(arena, timestamp_text(arena, old->created)));
	EACH_AT(label, old->labels)
		if (!node_get(node_find(root, "metadata.labels"), label->key))
			set_field(arena, root, pointer_below(arena, "/metadata/labels", label->key),
			          node_new_string(arena, label->value));
}

const struct object *suppose_applied(struct question *question, struct snapshot *overlay,
                                     const struct node *manifest, const char *default_namespace)
{
	struct arena *arena = question->arena;
	enum kind kind = kind_of(manifest);
	if (kind == KIND_COUNT)
		return NULL;
	struct node *root = node_copy(arena, manifest);
	if (kind_info(kind)->namespaced && text_empty(node_text(root, "metadata.namespace")))
		set_field(arena, root, "/metadata/namespace", node_new_string(arena, default_namespace));
	const struct object *old = snapshot_find(overlay, kind, node_text(root, "metadata.namespace"),
	                                         node_text(root, "metadata.name"));
	if (kind_is_job(kind)) {
		node_set(root, "status", NULL);
		set_field(arena, root, "/metadata/uid", NULL);
	} else {
		complete(arena, root, old);
	}
	struct object *object = question_decode(question, root);
	object->proposed = !old || kind_is_job(kind);
	object->created = object->proposed ? overlay->time : object->created;
	if (old && kind == KIND_NODE && !AS(cluster_node, object)->allocatable.count)
		((struct cluster_node *)object)->allocatable = AS(cluster_node, old)->allocatable;
	if (kind_is_job(kind)) {
		suppose_deleted(question, object);
		PUSH(arena, question->premises.submitted, object);
	} else {
		snapshot_put(overlay, object);
	}
	return object;
}
