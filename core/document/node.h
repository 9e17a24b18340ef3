#ifndef CORE_DOCUMENT_NODE_H
#define CORE_DOCUMENT_NODE_H

/*
 * The document tree, as kubectl would send it: aliases expanded, merge keys applied, scalars
 * typed. Nodes live in an arena. Every reader here takes NULL or a node of the wrong type and
 * answers "absent", so lookups chain safely over any input.
 */

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/base/list.h"
#include "core/base/quantity.h"

enum node_type {
	NODE_NULL,
	NODE_BOOL,
	NODE_INT,
	NODE_FLOAT,
	NODE_STRING,
	NODE_UNKNOWN, /* a template's placeholder: it is there, and may be a value of any type */
	NODE_LIST,
	NODE_MAP,
};

enum node_flag {
	NODE_QUOTED = 1 << 0,       /* a scalar in quotes */
	NODE_BLOCK_SCALAR = 1 << 1, /* a scalar after | or > */
	NODE_FLOW = 1 << 2,         /* a collection in [] or {} */
	NODE_ANCHORED = 1 << 3,     /* has an anchor or a tag, which `at` then points at */
	NODE_ALIASED = 1 << 4,      /* copied by an alias or a merge key; positions are the source's */
	NODE_MERGED = 1 << 5,       /* a member that a merge key brought */
	NODE_FLAWED = 1 << 6,       /* it, or something below it, is refused at apply */
	NODE_BAD_MEMBER = 1 << 7,   /* a direct child is refused at apply */
	NODE_TEMPLATED = 1 << 8,    /* a template has a say in it, or in something below it */
	NODE_OPEN = 1 << 9,         /* a collection that a template may add to */
	NODE_ASSUMED = 1 << 10,     /* its value is unknown, or stands in for one that is */
	NODE_ASSUMED_KEY = 1 << 11, /* likewise its key */
	NODE_CONDITIONAL = 1 << 12, /* an object, of which a template may print another branch */
	NODE_EMBEDS = 1 << 13,      /* a string that is read as a manifest of its own */
};

/* One-based; columns count characters. Line 0 means that the node came from no text. */
struct position {
	int line, column;
};

struct node {
	enum node_type type;
	unsigned flags;
	const char *key; /* NULL unless the parent is a map; see node_rename */
	size_t key_length;
	const char *text; /* a string's value; any other YAML scalar as it was written */
	union {
		bool boolean;
		int64_t integer;
		double real;
	};
	struct node *parent, *first, *last, *next;
	size_t count;
	uint64_t key_bits;               /* the key_bit of each member, and perhaps of former ones */
	struct position key_at, at, end; /* `end` is just past the value */
};

#define EACH_CHILD(name, parent) \
	for (const struct node *(name) = node_first(parent); (name); (name) = (name)->next)

bool node_is(const struct node *node, enum node_type type);
const struct node *node_first(const struct node *node);
size_t node_count(const struct node *node);
const struct node *node_item(const struct node *list, size_t index);
/* The list's first item whose member `key` is that string. */
const struct node *node_item_with(const struct node *list, const char *key, const char *text);

/* By the first two characters, which a path shares with its first key. */
ALWAYS_INLINE uint64_t key_bit(const char *key)
{
	return (uint64_t)1 << (unsigned)(*key && key[1] != '.' ? *key * 5 + key[1] : *key * 5) % 64;
}

/* The searches behind the next three, which settle most absent keys without one. */
const struct node *node_search(const struct node *map, const char *key, size_t length);
const struct node *node_follow(const struct node *node, const char *path);

/* The member, even if it is null. */
ALWAYS_INLINE const struct node *node_member(const struct node *map, const char *key)
{
	return map && key && map->key_bits & key_bit(key) ? node_search(map, key, strlen(key)) : NULL;
}

/* The member; a null one is absent, as it is once the API server has stored it. */
ALWAYS_INLINE const struct node *node_get(const struct node *map, const char *key)
{
	const struct node *member = node_member(map, key);
	return member && member->type != NODE_NULL ? member : NULL;
}

/* node_get along dot-separated keys. Keys that hold dots need node_get itself. */
ALWAYS_INLINE const struct node *node_find(const struct node *node, const char *path)
{
	/* In a literal path, the compiler finds where the first key ends. */
	size_t length = strcspn(path, ".");
	if (!__builtin_constant_p(length) || !length)
		return node_follow(node, path);
	node = node && node->key_bits & key_bit(path) ? node_search(node, path, length) : NULL;
	if (node && path[length])
		return node_follow(node, path + length + 1);
	return node && node->type != NODE_NULL ? node : NULL;
}

/* Follows a JSON pointer, such as "/spec/tasks/0". */
const struct node *node_at_pointer(const struct node *node, const char *pointer);

/* NULL unless the node is a string. */
const char *node_string(const struct node *node);

ALWAYS_INLINE const char *node_text(const struct node *node, const char *path)
{
	return node_string(node_find(node, path));
}

int64_t node_integer(const struct node *node, int64_t otherwise);
bool node_boolean(const struct node *node, bool otherwise);
/* From a string or a number. */
bool quantity_of_node(const struct node *node, quantity *value);
/* Any scalar, as JSON would print it but without quotes; NULL for null and collections. */
const char *node_scalar(struct arena *arena, const struct node *node);
/* "a string", "a list" and so on. */
const char *node_type_name(enum node_type type);
/* "spec.tasks[0].name" */
const char *node_path(struct arena *arena, const struct node *node);
/* "/spec/tasks/0/name" */
const char *node_pointer(struct arena *arena, const struct node *node);
/* The pointer, one key or index further down. */
const char *pointer_below(struct arena *arena, const char *pointer, const char *step);
/* The same values, in any order of a map's members. Two assumed or embedding ones are the same. */
bool node_equal(const struct node *a, const struct node *b);

struct node *node_new(struct arena *arena, enum node_type type);
struct node *node_new_string(struct arena *arena, const char *text);
struct node *node_new_integer(struct arena *arena, int64_t value);
/* An integer if the value is whole, since that is how kubectl sends it. */
struct node *node_new_number(struct arena *arena, double value);
struct node *node_new_boolean(struct arena *arena, bool value);
/* Adds at the end and returns `child`. The key, NULL in a list, is not copied. */
struct node *node_add(struct node *parent, const char *key, struct node *child);
/* The same, for a caller that knows the key's length. */
struct node *node_add_measured(struct node *parent, const char *key, size_t length,
                               struct node *child);
/* Adds an empty map, and returns it. */
struct node *node_add_map(struct arena *arena, struct node *parent, const char *key);
/* A NULL text is added as null. */
void node_add_text(struct arena *arena, struct node *parent, const char *key, const char *text);
void node_add_texts(struct arena *arena, struct node *parent, const char *key, string_list texts);
/* Replaces a map's member in its place, or adds it; a NULL value removes it. */
void node_set(struct node *map, const char *key, struct node *value);
/* The only way to change a member's key, since searches rely on what is noted of it. */
void node_rename(struct node *member, const char *key);
/* `old` keeps its address, its key and its place, and takes the rest from `value`. */
void node_overwrite(struct node *old, const struct node *value);
/* Puts `replacement`, or for NULL nothing, where `old` is. */
void node_replace(struct node *old, struct node *replacement);
void node_remove(struct node *child);
/* A deep copy that shares the original's strings. */
struct node *node_copy(struct arena *arena, const struct node *node);
/* Gives an item with no kind or apiVersion those of its list, minus "List". */
void node_inherit_kind(struct arena *arena, struct node *item, const struct node *list);

#endif
