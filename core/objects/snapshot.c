#include "core/objects/snapshot.h"

#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/jobs/steps.h"
#include "core/objects/kubernetes_objects.h"

/* A namespace has at most 63 characters and a name 253; longer ones are cut for the index. */
enum { KEY_SIZE = 400 };

struct snapshot *snapshot_new(struct arena *arena)
{
	struct snapshot *snapshot = NEW(arena, struct snapshot);
	snapshot->pool = (struct pool){.arena = arena, .sharing = true};
	return snapshot;
}

struct snapshot *snapshot_overlay(struct arena *arena, const struct snapshot *base)
{
	struct snapshot *overlay = arena_copy(arena, base, sizeof(*base));
	overlay->pool = (struct pool){.arena = arena, .sharing = true};
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		overlay->shelves[kind].borrowed = true;
	return overlay;
}

static size_t write_key(char key[KEY_SIZE], enum kind kind, const char *namespace, const char *name)
{
	int length = snprintf(key, KEY_SIZE, "%s/%s",
	                      kind_info(kind)->namespaced ? text_or(namespace, "") : "", name);
	return LESSER((size_t)length, KEY_SIZE - 1);
}

/* The index holds each object's position in the list. */
static void shelve(struct arena *arena, struct shelf *shelf, const struct object *object)
{
	char key[KEY_SIZE];
	size_t size = write_key(key, object->kind, object->namespace, object->name);
	const size_t *position = map_get_bytes(&shelf->by_name, key, size);
	if (position && shelf->objects.items) {
		shelf->objects.items[*position] = object;
		return;
	}
	*map_slot_bytes(arena, &shelf->by_name, arena_copy(arena, key, size), size) =
		arena_copy(arena, &shelf->objects.count, sizeof(size_t));
	PUSH(arena, shelf->objects, object);
}

void snapshot_remove_if(struct snapshot *snapshot, enum kind kind,
                        bool (*doomed)(const struct object *, const void *context),
                        const void *context)
{
	struct shelf *shelf = &snapshot->shelves[kind];
	object_list old = shelf->objects;
	bool changes = !doomed;
	for (size_t i = 0; i < old.count && !changes; i++)
		changes = doomed(old.items[i], context);
	if (!changes)
		return;
	shelf->objects = (object_list){0};
	shelf->by_name = (struct map){0};
	shelf->borrowed = false;
	EACH(object, old)
		if (!doomed || !doomed(object, context))
			shelve(snapshot->pool.arena, shelf, object);
}

void snapshot_clear(struct snapshot *snapshot, enum kind kind)
{
	snapshot->shelves[kind] = (struct shelf){.served = snapshot->shelves[kind].served};
}

/* A fix edits the owner instead, unless that is a job of a kind that was not read. */
static bool is_a_child(const struct snapshot *snapshot, const struct object *object)
{
	if (!object->owner || !kind_info(object->kind)->is_often_a_child)
		return false;
	enum kind kind = kind_named(object->owner->api_version, object->owner->kind);
	if (!kind_is_job(kind))
		return kind != KIND_COUNT;
	/* A job that has a runtime says too little of its pods and its group. */
	return snapshot->shelves[kind].objects.count > 0 && !job_types[kind]->runtime;
}

struct object *snapshot_decode(struct snapshot *snapshot, const struct node *node,
                               struct arena *scratch)
{
	struct object *object = decode_object(&(struct decoder){&snapshot->pool, scratch, false}, node);
	if (object && !is_a_child(snapshot, object))
		object_keep_source(snapshot->pool.arena, object, node);
	return object;
}

void snapshot_put(struct snapshot *snapshot, const struct object *object)
{
	/* Removing nothing gives an overlay its own copy of the shelf. */
	if (snapshot->shelves[object->kind].borrowed)
		snapshot_remove_if(snapshot, object->kind, NULL, NULL);
	shelve(snapshot->pool.arena, &snapshot->shelves[object->kind], object);
}

const struct object *snapshot_add(struct snapshot *snapshot, const struct node *node,
                                  struct arena *scratch)
{
	const struct object *object = snapshot_decode(snapshot, node, scratch);
	if (object)
		snapshot_put(snapshot, object);
	return object;
}

const struct object *snapshot_find(const struct snapshot *snapshot, enum kind kind,
                                   const char *namespace, const char *name)
{
	if (!name || kind >= KIND_COUNT || !snapshot->shelves[kind].objects.count)
		return NULL;
	const struct shelf *shelf = &snapshot->shelves[kind];
	char key[KEY_SIZE];
	const size_t *position =
		map_get_bytes(&shelf->by_name, key, write_key(key, kind, namespace, name));
	return position ? shelf->objects.items[*position] : NULL;
}

const struct object *snapshot_child_job(struct arena *arena, const struct snapshot *snapshot,
                                        const struct job *job)
{
	if (!job || !job->type->child)
		return NULL;
	return snapshot_find(snapshot, kind_of_type(job->type->child), job->meta.namespace,
	                     job_child_name(arena, job));
}

const struct object *snapshot_step_job(struct arena *arena, const struct snapshot *snapshot,
                                       const struct job *job, const struct role *role,
                                       int64_t index)
{
	return snapshot_find(snapshot, kind_of_type(step_job_type()), job->meta.namespace,
	                     step_job_name(arena, job, role, index));
}

bool snapshot_covers(const struct snapshot *snapshot, enum kind kind, const char *namespace)
{
	enum extent extent = snapshot->shelves[kind].extent;
	return extent == EXTENT_ALL || (extent == EXTENT_NAMESPACE && kind_info(kind)->namespaced &&
	                                namespace && text_equal(namespace, snapshot->namespace));
}

bool snapshot_lacks(const struct snapshot *snapshot, enum kind kind, const char *namespace,
                    const char *name)
{
	return !text_empty(name) && snapshot_covers(snapshot, kind, namespace) &&
	       !snapshot_find(snapshot, kind, namespace, name);
}

enum answer snapshot_serves(const struct snapshot *snapshot, enum kind kind, const char *version)
{
	struct strings served = snapshot->shelves[kind].served;
	if (!served.items) {
		char name[KEY_SIZE];
		snprintf(name, sizeof(name), "%s.%s", kind_info(kind)->plural, kind_info(kind)->group);
		const struct object *definition = snapshot_find(snapshot, KIND_CRD, NULL, name);
		bool all_listed = snapshot_covers(snapshot, KIND_CRD, NULL) && !snapshot->assembled &&
		                  snapshot->shelves[KIND_CRD].objects.count;
		if (definition)
			served = AS(definition, definition)->served;
		else if (snapshot->shelves[kind].objects.count && !version)
			return ANSWER_YES;
		else if (!all_listed)
			return ANSWER_UNKNOWN;
	}
	return (version ? strings_have(served, version) : served.count > 0) ? ANSWER_YES : ANSWER_NO;
}

const char *snapshot_api_version(struct arena *arena, const struct snapshot *snapshot,
                                 enum kind kind)
{
	const struct kind_info *info = kind_info(kind);
	string_list versions = text_split(arena, info->versions, " ");
	size_t chosen = 0;
	while (chosen + 1 < versions.count &&
	       snapshot_serves(snapshot, kind, versions.items[chosen]) == ANSWER_NO)
		chosen++;
	return arena_printf(arena, "%s%s%s", info->group, *info->group ? "/" : "",
	                    versions.items[chosen]);
}

const char *snapshot_near_name(const struct snapshot *snapshot, enum kind kind,
                               const char *namespace, const char *name)
{
	struct suggestion suggestion = {.typed = name};
	EACH(object, snapshot->shelves[kind].objects)
		if (!kind_info(kind)->namespaced || text_equal(object->namespace, namespace))
			suggestion_offer(&suggestion, object->name);
	return suggestion.best;
}

enum answer namespace_matches(const struct snapshot *snapshot, selector wanted,
                              const char *namespace)
{
	const struct object *object = snapshot_find(snapshot, KIND_NAMESPACE, NULL, namespace);
	enum answer answer = wanted.items ? ANSWER_YES : ANSWER_NO;
	EACH_AT(requirement, wanted) {
		bool is_name = text_equal(requirement->key, NAMESPACE_NAME_LABEL);
		if (!is_name && !object)
			answer = ANSWER_UNKNOWN;
		else if (!requirement_holds(requirement,
		                            is_name ? namespace
		                                    : label_value(object->labels, requirement->key)))
			return ANSWER_NO;
	}
	return answer;
}
