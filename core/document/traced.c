#include "core/document/traced.h"

#include "core/base/text.h"

static void note_origins(struct tracing *tracing, const struct node *copy, const struct node *node)
{
	const struct node *earlier = map_get_at(&tracing->origins, node);
	map_put_at(tracing->arena, &tracing->origins, copy, earlier ? earlier : node);
	for (copy = copy->first, node = node->first; copy; copy = copy->next, node = node->next)
		note_origins(tracing, copy, node);
}

struct node *traced_copy(struct tracing *tracing, const struct node *node)
{
	struct node *copy = node ? node_copy(tracing->arena, node) : NULL;
	if (copy)
		note_origins(tracing, copy, node);
	return copy;
}

struct node *traced_from(struct tracing *tracing, struct node *made, const struct node *origin)
{
	if (!origin)
		return made;
	made->flags |= origin->flags & NODE_ASSUMED;
	made->at = origin->at;
	made->key_at = origin->key_at;
	const struct node *earlier = map_get_at(&tracing->origins, origin);
	map_put_at(tracing->arena, &tracing->origins, made, earlier ? earlier : origin);
	return made;
}

static struct node *member_of_type(struct arena *arena, struct node *map, const char *key,
                                   enum node_type type)
{
	struct node *member = (struct node *)node_get(map, key);
	if (node_is(member, type))
		return member;
	member = node_new(arena, type);
	if (node_is(map, NODE_MAP))
		node_set(map, key, member);
	return member;
}

struct node *traced_map(struct tracing *tracing, struct node *map, const char *path)
{
	string_list keys = text_split(tracing->arena, path, ".");
	EACH(key, keys)
		map = member_of_type(tracing->arena, map, key, NODE_MAP);
	return map;
}

void traced_set(struct tracing *tracing, struct node *map, const char *key,
                const struct node *value)
{
	if (value && node_is(map, NODE_MAP))
		node_set(map, key, traced_copy(tracing, value));
}

void traced_upsert(struct tracing *tracing, struct node *map, const char *list, struct node *item)
{
	struct node *items = member_of_type(tracing->arena, map, list, NODE_LIST);
	struct node *old = (struct node *)node_item_with(items, "name", node_text(item, "name"));
	if (old)
		node_replace(old, item);
	else
		node_add(items, NULL, item);
}

/* NULL for a list that a patch replaces whole. */
static const char *merge_key(const char *list)
{
	if (text_equal(list, "volumeMounts"))
		return "mountPath";
	return text_among(list, "replicatedJobs containers initContainers env volumes claims "
	                        "imagePullSecrets schedulingGates resourceClaims")
	           ? "name"
	           : NULL;
}

static void merge_members(struct tracing *tracing, struct node *map, const struct node *patch)
{
	EACH_CHILD(member, patch)
		traced_merge(tracing, map, member->key, member);
}

void traced_merge(struct tracing *tracing, struct node *map, const char *key,
                  const struct node *patch)
{
	struct node *old = (struct node *)node_get(map, key);
	bool may_add = !text_among(key, "containers initContainers");
	if (!patch || patch->type == NODE_NULL || (!old && !may_add))
		return;
	if (node_is(old, NODE_MAP) && patch->type == NODE_MAP) {
		merge_members(tracing, old, patch);
	} else if (node_is(old, NODE_LIST) && patch->type == NODE_LIST && merge_key(key)) {
		EACH_CHILD(item, patch) {
			const char *by = merge_key(key);
			struct node *same = (struct node *)node_item_with(old, by, node_text(item, by));
			if (same)
				merge_members(tracing, same, item);
			else if (may_add)
				node_add(old, NULL, traced_copy(tracing, item));
		}
	} else if (!node_equal(old, patch)) {
		traced_set(tracing, map, key, patch);
	}
}

const struct node *traced_origin(const struct tracing *tracing, const struct node *node)
{
	while (node && !map_get_at(&tracing->origins, node))
		node = node->parent;
	return node ? map_get_at(&tracing->origins, node) : NULL;
}
