#include "kubectl-mpijob/diagnose/findings/edit.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/jobs/job.h"
#include "core/objects/kueue_objects.h"

static bool is_change(enum edit_action action)
{
	return action == EDIT_PATCH || action == EDIT_RESUBMIT;
}

static bool same_target(const struct edit *a, const struct edit *b)
{
	return a->target && b->target && a->target->kind == b->target->kind &&
	       text_equal(a->target->namespace, b->target->namespace) &&
	       text_equal(a->target->name, b->target->name);
}

/* The order of changes to queues matters to the webhook, so only neighbours among them are joined.
 */
static edit_list *step_to_join(step_list steps, const struct edit *edit)
{
	EACH_AT(step, steps) {
		const struct edit *first = &step->items[0];
		bool is_last = step == &steps.items[steps.count - 1];
		bool is_alike =
			is_change(first->action) ? is_change(edit->action) : first->action == edit->action;
		if (is_alike && same_target(first, edit) && (is_last || edit->target->kind != KIND_QUEUE))
			return step;
	}
	return NULL;
}

static bool touches_job(const edit_list *step)
{
	return step->items[0].action != EDIT_DELETE && step->items[0].action != EDIT_SUSPEND &&
	       step->items[0].target && kind_is_job(step->items[0].target->kind);
}

/* Kueue marks the templates of a job that it admits, and cannot start a copy that has the marks. */
static void remove_admission_marks(struct arena *arena, edit_list *step)
{
	static const char *const marks[] = {KUEUE_WORKLOAD_ANNOTATION,
	                                    "kueue.x-k8s.io/cluster-queue-name",
	                                    "kueue.x-k8s.io/local-queue-name"};
	const struct object *job = step->items[0].target;
	const struct job_runtime *runtime = AS(job, job)->type->runtime;
	EACH_CHILD(patch, runtime ? job_field(object_tree(arena, job), runtime->patches) : NULL)
		if (text_starts(node_text(patch, "manager"), "kueue.x-k8s.io/"))
			PUSH(arena, *step, (struct edit){EDIT_RESUBMIT, job, node_pointer(arena, patch), NULL});
	if (runtime)
		return;
	EACH_AT(role, AS(job, job)->roles) {
		for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
			bool is_label = label_value(role->labels, marks[i]);
			if (!is_label && !label_value(role->annotations, marks[i]))
				continue;
			const char *parent = arena_printf(arena, "%s/template/metadata/%s", role->pointer,
			                                  is_label ? "labels" : "annotations");
			PUSH(arena, *step,
			     (struct edit){.action = EDIT_RESUBMIT,
			                   .target = job,
			                   .pointer = pointer_below(arena, parent, marks[i])});
		}
	}
}

/* The API server may give a job a selector and labels of its own, and refuses them in a copy. */
static void remove_generated_selector(struct arena *arena, edit_list *step)
{
	const struct object *job = step->items[0].target;
	const char *const *labels =
		kind_is_job(job->kind) ? AS(job, job)->type->editing.generated_labels : NULL;
	const struct node *root = object_tree(arena, job);
	if (!labels || !node_find(root, "spec.selector") ||
	    node_boolean(node_find(root, "spec.manualSelector"), false))
		return;
	PUSH(arena, *step, (struct edit){EDIT_RESUBMIT, job, "/spec/selector", NULL});
	for (size_t i = 0; labels[i]; i++) {
		const char *label = pointer_below(arena, "/metadata/labels", labels[i]);
		PUSH(arena, *step, (struct edit){EDIT_RESUBMIT, job, label, NULL});
		PUSH(arena, *step,
		     (struct edit){EDIT_RESUBMIT, job, arena_printf(arena, "/spec/template%s", label),
		                   NULL});
	}
}

step_list edit_steps(struct arena *arena, edit_list edits)
{
	step_list steps = {0}, ordered = {0};
	bool job_is_changed = false;
	EACH_AT(edit, edits) {
		edit_list *step = step_to_join(steps, edit);
		if (!step) {
			PUSH(arena, steps, (edit_list){0});
			step = &steps.items[steps.count - 1];
		}
		PUSH(arena, *step, *edit);
		if (edit->action == EDIT_RESUBMIT)
			step->items[0].action = EDIT_RESUBMIT;
		job_is_changed =
			job_is_changed || (is_change(edit->action) && kind_is_job(edit->target->kind));
	}
	EACH_AT(step, steps) {
		if (touches_job(step) && step->items[0].action == EDIT_RESUBMIT) {
			remove_admission_marks(arena, step);
			remove_generated_selector(arena, step);
		}
	}
	/* The job comes last, so that it meets a cluster that is ready for it. */
	for (int pass = 0; pass < 2; pass++)
		EACH_AT(step, steps)
			if (touches_job(step) == pass &&
			    !(job_is_changed && step->items[0].action == EDIT_RETRY))
				PUSH(arena, ordered, *step);
	return ordered;
}

static const char *unescaped_step(struct arena *arena, const char *step, size_t length)
{
	char *key = arena_strndup(arena, step, length), *end = key;
	for (const char *at = key; *at; at++)
		*end++ = (char)(*at == '~' && at[1] ? (*++at == '1' ? '/' : '~') : *at);
	*end = '\0';
	return key;
}

/* The value inside the maps, or the last list, that the rest of a pointer passes through. */
static struct node *wrapped(struct arena *arena, const char *rest, const struct node *value)
{
	if (!*rest)
		return node_copy(arena, value);
	size_t length = strcspn(rest + 1, "/");
	const char *key = unescaped_step(arena, rest + 1, length);
	bool appends = text_equal(key, "-");
	struct node *wrapper = node_new(arena, appends ? NODE_LIST : NODE_MAP);
	node_add(wrapper, appends ? NULL : key, wrapped(arena, rest + 1 + length, value));
	return wrapper;
}

static void add_operation(struct arena *arena, struct node *patch, const char *name,
                          const char *pointer, const struct node *value)
{
	struct node *operation = node_add(patch, NULL, node_new(arena, NODE_MAP));
	node_add(operation, "op", node_new_string(arena, name));
	node_add(operation, "path", node_new_string(arena, pointer));
	if (value)
		node_add(operation, "value", node_copy(arena, value));
}

static void insert_item(struct arena *arena, struct node *root, const struct edit *edit,
                        const char *mark, struct node *patch)
{
	const char *pointer = arena_printf(arena, "%.*s/%s", (int)(mark - edit->pointer), edit->pointer,
	                                   mark + strlen("/" INSERT_BEFORE));
	struct node *displaced = (struct node *)node_at_pointer(root, pointer);
	struct node *value = node_copy(arena, edit->value);
	add_operation(arena, patch, "add", pointer, value);
	for (struct node *list = displaced ? displaced->parent : NULL; displaced;) {
		struct node *next = displaced->next;
		node_replace(displaced, value);
		value = node_copy(arena, displaced);
		displaced = next;
		if (!displaced)
			node_add(list, NULL, value);
	}
}

static void apply_edit(struct arena *arena, struct node *root, const struct edit *edit,
                       struct node *patch)
{
	struct node *existing = (struct node *)node_at_pointer(root, edit->pointer);
	const char *last = strrchr(edit->pointer, '/');
	if (text_starts(last, "/" INSERT_BEFORE)) {
		insert_item(arena, root, edit, last, patch);
		return;
	}
	if (!edit->value) {
		if (existing) {
			node_remove(existing);
			add_operation(arena, patch, "remove", edit->pointer, NULL);
		}
		return;
	}
	/* Down to the deepest parent that exists; a JSON patch cannot add below one that does not. */
	struct node *parent = root;
	const char *step = edit->pointer, *rest = step + 1 + strcspn(step + 1, "/");
	while (*rest) {
		const struct node *child =
			node_at_pointer(parent, arena_strndup(arena, step, (size_t)(rest - step)));
		if (!node_is(child, NODE_MAP) && !node_is(child, NODE_LIST))
			break;
		parent = (struct node *)child;
		step = rest;
		rest = step + 1 + strcspn(step + 1, "/");
	}
	struct node *value = wrapped(arena, rest, edit->value);
	bool replaces_item = parent->type == NODE_LIST && existing;
	add_operation(arena, patch, replaces_item ? "replace" : "add",
	              arena_strndup(arena, edit->pointer, (size_t)(rest - edit->pointer)), value);
	if (replaces_item)
		node_replace(existing, value);
	else if (parent->type == NODE_LIST)
		node_add(parent, NULL, value);
	else
		node_set(parent, unescaped_step(arena, step + 1, (size_t)(rest - step - 1)), value);
}

struct node *apply_edits(struct arena *arena, struct node *root, edit_list step)
{
	struct node *patch = node_new(arena, NODE_LIST);
	EACH_AT(edit, step) {
		bool is_overridden = false;
		for (const struct edit *later = edit + 1; later < step.items + step.count; later++)
			is_overridden |=
				text_equal(later->pointer, edit->pointer) && !text_ends(edit->pointer, "/-");
		if (edit->pointer && !is_overridden)
			apply_edit(arena, root, edit, patch);
	}
	return patch;
}
