#include "core/objects/object.h"

#include <string.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "core/document/json.h"

static const struct owner *decode_owner(struct decoder *decoder, const struct node *references,
                                        bool must_control)
{
	EACH_CHILD(reference, references) {
		if (must_control ? !node_boolean(node_get(reference, "controller"), false)
		                 : text_equal(node_text(reference, "kind"), "Pod"))
			continue;
		struct owner owner = {text_or(decode_text(decoder, reference, "apiVersion"), ""),
		                      text_or(decode_text(decoder, reference, "kind"), ""),
		                      text_or(decode_text(decoder, reference, "name"), ""),
		                      text_or(decode_text(decoder, reference, "uid"), "")};
		return pool_bytes(decoder->pool, &owner, sizeof(owner));
	}
	return NULL;
}

/* Most of a cluster is healthy pods and nodes, whose routine conditions nothing reads. */
static bool condition_is_read(enum kind kind, const char *type, const char *status)
{
	if (kind == KIND_POD)
		return text_among(type,
		                  text_equal(status, "True") ? "DisruptionTarget" : "PodScheduled Ready");
	return type && (kind != KIND_NODE || text_equal(type, "Ready"));
}

static void decode_conditions(struct decoder *decoder, const struct node *list,
                              struct object *object)
{
	LIST(struct condition) found = {0};
	EACH_CHILD(item, list)
		if (condition_is_read(object->kind, node_text(item, "type"), node_text(item, "status")))
			PUSH(decoder->scratch, found,
			     (struct condition){
					 decode_text(decoder, item, "type"), decode_text(decoder, item, "status"),
					 decode_text(decoder, item, "reason"), decode_text(decoder, item, "message"),
					 timestamp_parse(node_text(item, "lastTransitionTime"))});
	POOL_LIST(decoder->pool, object->conditions, found);
}

static const char *decode_name(struct arena *arena, const struct node *metadata)
{
	const char *name = node_text(metadata, "name"), *prefix = node_text(metadata, "generateName");
	/* The API server appends five random characters to at most 58 of the prefix. */
	if (text_empty(name) && !text_empty(prefix))
		return arena_printf(arena, "%.58sxxxxx", prefix);
	return arena_strdup(arena, text_or(name, ""));
}

void object_keep_source(struct arena *arena, struct object *object, const struct node *node)
{
	const struct kind_info *info = kind_info(object->kind);
	if (info->keeps_source && info->keeps_source(object))
		object->source = json_text(arena, node);
}

struct object *decode_object(struct decoder *decoder, const struct node *node)
{
	enum kind kind = kind_of(node);
	if (kind == KIND_COUNT)
		return NULL;
	struct arena *arena = decoder->pool->arena;
	const struct node *metadata = node_get(node, "metadata");
	const char *namespace = decode_text(decoder, metadata, "namespace");
	const struct kind_info *info = kind_info(kind);
	struct object *object = arena_alloc(arena, info->size);
	*object = (struct object){
		.kind = kind,
		.deleting = node_get(metadata, "deletionTimestamp"),
		.api_version = decode_text(decoder, node, "apiVersion"),
		.name = decode_name(arena, metadata),
		.namespace = info->namespaced && namespace ? namespace : "",
		.uid = arena_strdup(arena, node_text(metadata, "uid")),
		.created = timestamp_parse(node_text(metadata, "creationTimestamp")),
		.labels = decode_labels(decoder, node_get(metadata, "labels")),
		.annotations = decode_annotations(decoder, node_get(metadata, "annotations")),
		.owner = decode_owner(decoder, node_get(metadata, "ownerReferences"), true),
	};
	if (kind >= KIND_POD_GROUP && kind <= KIND_WORKLOAD)
		object->sponsor = decode_owner(decoder, node_get(metadata, "ownerReferences"), false);
	decode_conditions(decoder, node_find(node, "status.conditions"), object);
	if (info->decode)
		info->decode(decoder, node, object);
	if (decoder->keeps_source)
		object_keep_source(arena, object, node);
	return object;
}

bool object_is_owned_by(const struct object *object, const struct object *owner)
{
	const struct owner *reference = object->owner;
	return reference && text_equal(reference->name, owner->name) &&
	       text_equal(object->namespace, owner->namespace) &&
	       kind_named(reference->api_version, reference->kind) == owner->kind &&
	       (!owner->uid || !*reference->uid || text_equal(owner->uid, reference->uid));
}

int object_compare_age(const struct object *a, const struct object *b)
{
	if (a->proposed != b->proposed)
		return COMPARE(a->proposed, b->proposed);
	if (a->created != b->created)
		return COMPARE(a->created, b->created);
	int order = strcmp(a->namespace, b->namespace);
	return order ? order : strcmp(a->name, b->name);
}

const char *object_reference(struct arena *arena, const struct object *object)
{
	return arena_printf(arena, "%s/%s", kind_info(object->kind)->name, object->name);
}

const char *object_title(struct arena *arena, const struct object *object)
{
	const struct kind_info *info = kind_info(object->kind);
	return arena_printf(arena, "%s %s%s%s", text_or(info->title, info->name), object->namespace,
	                    *object->namespace ? "/" : "", object->name);
}

struct node *object_tree(struct arena *arena, const struct object *object)
{
	return object->source ? json_parse(arena, object->source, strlen(object->source)) : NULL;
}
