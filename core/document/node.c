#include "core/document/node.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

bool node_is(const struct node *node, enum node_type type)
{
	return node && node->type == type;
}

const struct node *node_first(const struct node *node)
{
	return node ? node->first : NULL;
}

size_t node_count(const struct node *node)
{
	return node ? node->count : 0;
}

const struct node *node_item(const struct node *list, size_t index)
{
	const struct node *item = node_is(list, NODE_LIST) ? list->first : NULL;
	while (item && index--)
		item = item->next;
	return item;
}

static const struct node *unless_null(const struct node *node)
{
	return node_is(node, NODE_NULL) ? NULL : node;
}

const struct node *node_item_with(const struct node *list, const char *key, const char *text)
{
	EACH_CHILD(item, text && node_is(list, NODE_LIST) ? list : NULL)
		if (text_equal(node_string(node_get(item, key)), text))
			return item;
	return NULL;
}

static inline const struct node *member_named(const struct node *map, const char *key,
                                              size_t length)
{
	EACH_CHILD(member, map->type == NODE_MAP ? map : NULL)
		if (member->key_length == length && same_bytes(member->key, key, length))
			return member;
	return NULL;
}

const struct node *node_search(const struct node *map, const char *key, size_t length)
{
	return member_named(map, key, length);
}

static inline const char *step_end(const char *step, char separator)
{
	while (*step && *step != separator)
		step++;
	return step;
}

const struct node *node_follow(const struct node *node, const char *path)
{
	while (node && *path) {
		if (!(node->key_bits & key_bit(path)))
			return NULL;
		const char *end = step_end(path, '.');
		node = member_named(node, path, (size_t)(end - path));
		path = end + (*end == '.');
	}
	return unless_null(node);
}

static bool step_names(const char *step, const char *end, const char *key)
{
	for (; step < end; step++, key++) {
		char wanted = *step;
		if (wanted == '~' && step + 1 < end)
			wanted = *++step == '1' ? '/' : '~';
		if (*key != wanted)
			return false;
	}
	return !*key;
}

const struct node *node_at_pointer(const struct node *node, const char *pointer)
{
	bool has_escapes = node && strchr(pointer, '~');
	while (node && *pointer == '/') {
		const char *step = pointer + 1;
		pointer = step_end(step, '/');
		if (node->type == NODE_LIST) {
			node = *step == '-' ? NULL : node_item(node, strtoul(step, NULL, 10));
		} else if (!has_escapes) {
			node = member_named(node, step, (size_t)(pointer - step));
		} else {
			node = node->first;
			while (node && !step_names(step, pointer, node->key))
				node = node->next;
		}
	}
	return unless_null(node);
}

const char *node_string(const struct node *node)
{
	return node_is(node, NODE_STRING) ? node->text : NULL;
}

int64_t node_integer(const struct node *node, int64_t otherwise)
{
	return node_is(node, NODE_INT) ? node->integer : otherwise;
}

bool node_boolean(const struct node *node, bool otherwise)
{
	return node_is(node, NODE_BOOL) ? node->boolean : otherwise;
}

static const char *shortest_real(struct arena *arena, double value)
{
	const char *text = arena_printf(arena, "%.15g", value);
	return strtod(text, NULL) == value ? text : arena_printf(arena, "%.17g", value);
}

const char *node_scalar(struct arena *arena, const struct node *node)
{
	switch (node ? node->type : NODE_NULL) {
	case NODE_BOOL:
		return node->boolean ? "true" : "false";
	case NODE_INT:
		return arena_printf(arena, "%" PRId64, node->integer);
	case NODE_FLOAT:
		return shortest_real(arena, node->real);
	case NODE_STRING:
		return node->text;
	default:
		return NULL;
	}
}

const char *node_type_name(enum node_type type)
{
	static const char *const names[] = {
		"null",     "a boolean",     "an integer", "a decimal number",
		"a string", "a placeholder", "a list",     "a map"};
	return names[type];
}

static size_t index_of(const struct node *node)
{
	size_t index = 0;
	for (const struct node *item = node->parent->first; item && item != node; item = item->next)
		index++;
	return index;
}

const char *node_path(struct arena *arena, const struct node *node)
{
	if (!node || !node->parent)
		return "";
	const char *above = node_path(arena, node->parent);
	if (node->key)
		return arena_printf(arena, "%s%s%s", above, *above ? "." : "", node->key);
	return arena_printf(arena, "%s[%zu]", above, index_of(node));
}

const char *pointer_below(struct arena *arena, const char *pointer, const char *step)
{
	char *longer = arena_alloc(arena, strlen(pointer) + 2 * strlen(step) + 2);
	char *end = stpcpy(longer, pointer);
	*end++ = '/';
	for (; *step; step++) {
		if (*step == '/' || *step == '~')
			end = stpcpy(end, *step == '/' ? "~1" : "~0");
		else
			*end++ = *step;
	}
	return longer;
}

const char *node_pointer(struct arena *arena, const struct node *node)
{
	if (!node || !node->parent)
		return "";
	return pointer_below(arena, node_pointer(arena, node->parent),
	                     node->key ? node->key : arena_printf(arena, "%zu", index_of(node)));
}

static bool children_equal(const struct node *a, const struct node *b)
{
	const struct node *opposite = b->first;
	for (const struct node *child = a->first; child && opposite; child = child->next) {
		bool in_step = text_equal(child->key, opposite->key);
		if (!node_equal(child, in_step ? opposite : node_member(b, child->key)))
			return false;
		opposite = opposite->next;
	}
	return true;
}

bool node_equal(const struct node *a, const struct node *b)
{
	if (a && b && a->flags & b->flags & (NODE_ASSUMED | NODE_EMBEDS))
		return true;
	if (!a || !b || a->type != b->type || a->count != b->count)
		return a == b;
	switch (a->type) {
	case NODE_BOOL:
		return a->boolean == b->boolean;
	case NODE_INT:
		return a->integer == b->integer;
	case NODE_FLOAT:
		return a->real == b->real;
	case NODE_STRING:
		return text_equal(a->text, b->text);
	default:
		return children_equal(a, b);
	}
}

FLATTENED struct node *node_new(struct arena *arena, enum node_type type)
{
	struct node *node = NEW(arena, struct node);
	node->type = type;
	return node;
}

struct node *node_new_string(struct arena *arena, const char *text)
{
	struct node *node = node_new(arena, text ? NODE_STRING : NODE_NULL);
	node->text = text;
	return node;
}

struct node *node_new_integer(struct arena *arena, int64_t value)
{
	struct node *node = node_new(arena, NODE_INT);
	node->integer = value;
	return node;
}

struct node *node_new_number(struct arena *arena, double value)
{
	if (value == floor(value) && fabs(value) < 0x1p63)
		return node_new_integer(arena, (int64_t)value);
	struct node *node = node_new(arena, NODE_FLOAT);
	node->real = value;
	return node;
}

struct node *node_new_boolean(struct arena *arena, bool value)
{
	struct node *node = node_new(arena, NODE_BOOL);
	node->boolean = value;
	return node;
}

static void set_key(struct node *member, const char *key, size_t length)
{
	member->key = key;
	member->key_length = length;
	if (key)
		member->parent->key_bits |= key_bit(key);
}

void node_rename(struct node *member, const char *key)
{
	set_key(member, key, key ? strlen(key) : 0);
}

void node_overwrite(struct node *old, const struct node *value)
{
	struct node place = *old;
	*old = *value;
	old->key = place.key;
	old->key_length = place.key_length;
	old->parent = place.parent;
	old->next = place.next;
	for (struct node *child = old->first; child; child = child->next)
		child->parent = old;
}

struct node *node_add(struct node *parent, const char *key, struct node *child)
{
	return node_add_measured(parent, key, key ? strlen(key) : 0, child);
}

struct node *node_add_measured(struct node *parent, const char *key, size_t length,
                               struct node *child)
{
	child->parent = parent;
	set_key(child, key, length);
	child->next = NULL;
	*(parent->last ? &parent->last->next : &parent->first) = child;
	parent->last = child;
	parent->count++;
	return child;
}

struct node *node_add_map(struct arena *arena, struct node *parent, const char *key)
{
	return node_add(parent, key, node_new(arena, NODE_MAP));
}

void node_add_text(struct arena *arena, struct node *parent, const char *key, const char *text)
{
	node_add(parent, key, node_new_string(arena, text));
}

void node_add_texts(struct arena *arena, struct node *parent, const char *key, string_list texts)
{
	struct node *list = node_add(parent, key, node_new(arena, NODE_LIST));
	EACH(text, texts)
		node_add_text(arena, list, NULL, text);
}

void node_replace(struct node *old, struct node *replacement)
{
	struct node *parent = old->parent, *before = NULL;
	for (struct node *child = parent->first; child != old; child = child->next)
		before = child;
	if (replacement) {
		replacement->parent = parent;
		set_key(replacement, old->key, old->key_length);
		replacement->next = old->next;
	} else {
		parent->count--;
	}
	*(before ? &before->next : &parent->first) = replacement ? replacement : old->next;
	if (parent->last == old)
		parent->last = replacement ? replacement : before;
}

void node_set(struct node *map, const char *key, struct node *value)
{
	struct node *old = (struct node *)node_member(map, key);
	if (old)
		node_replace(old, value);
	else if (value && node_is(map, NODE_MAP))
		node_add(map, key, value);
}

void node_remove(struct node *child)
{
	node_replace(child, NULL);
}

struct node *node_copy(struct arena *arena, const struct node *node)
{
	struct node *copy = arena_copy(arena, node, sizeof(*node));
	copy->parent = copy->first = copy->last = copy->next = NULL;
	copy->key = NULL;
	copy->count = 0;
	EACH_CHILD(child, node)
		node_add_measured(copy, child->key, child->key_length, node_copy(arena, child));
	return copy;
}

void node_inherit_kind(struct arena *arena, struct node *item, const struct node *list)
{
	const char *kind = node_text(list, "kind");
	if (!node_is(item, NODE_MAP) || !kind || node_get(item, "kind") || node_get(item, "apiVersion"))
		return;
	size_t length = strlen(kind) - (text_ends(kind, "List") ? strlen("List") : 0);
	node_set(item, "apiVersion", node_new_string(arena, node_text(list, "apiVersion")));
	node_set(item, "kind", node_new_string(arena, arena_strndup(arena, kind, length)));
}

bool quantity_of_node(const struct node *node, quantity *value)
{
	if (node_is(node, NODE_INT)) {
		*value = node->integer * QUANTITY_ONE;
		return true;
	}
	if (!node_is(node, NODE_FLOAT))
		return quantity_parse(node_string(node), value);
	struct arena scratch = {0};
	bool parsed = quantity_parse(node_scalar(&scratch, node), value);
	arena_release(&scratch);
	return parsed;
}
