#ifndef CORE_DOCUMENT_NODE_H
#define CORE_DOCUMENT_NODE_H

/*
 * The document tree, as kubectl would send it: aliases expanded, merge keys applied, scalars
 * typed. Nodes live in an arena. Every reader here takes NULL or a node of the wrong type and
 * answers "absent", so lookups chain safely over any input.
 */

#include <stdbool.h>
#include <stdint.h>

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
	const char *key;  /* NULL unless the parent is a map */
	const char *text; /* a string's value; any other YAML scalar as it was written */
	union {
		bool boolean;
		int64_t integer;
		double real;
	};
	struct node *parent, *first, *last, *next;
	size_t count;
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
/* The member, even if it is null. */
const struct node *node_member(const struct node *map, const char *key);
/* The member; a null one is absent, as it is once the API server has stored it. */
const struct node *node_get(const struct node *map, const char *key);
/* node_get along dot-separated keys. Keys that hold dots need node_get itself. */
const struct node *node_find(const struct node *node, const char *path);
/* Follows a JSON pointer, such as "/spec/tasks/0". */
const struct node *node_at_pointer(const struct node *node, const char *pointer);

/* NULL unless the node is a string. */
const char *node_string(const struct node *node);
int64_t node_integer(const struct node *node, int64_t otherwise);
bool node_boolean(const struct node *node, bool otherwise);
/* From a string or a number. */
bool quantity_of_node(const struct node *node, quantity *value);
/* node_string(node_find(node, path)) */
const char *node_text(const struct node *node, const char *path);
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
/* A NULL text is added as null. */
void node_add_text(struct arena *arena, struct node *parent, const char *key, const char *text);
void node_add_texts(struct arena *arena, struct node *parent, const char *key, string_list texts);
/* Replaces a map's member in its place, or adds it; a NULL value removes it. */
void node_set(struct node *map, const char *key, struct node *value);
/* Puts `replacement`, or for NULL nothing, where `old` is. */
void node_replace(struct node *old, struct node *replacement);
void node_remove(struct node *child);
/* A deep copy that shares the original's strings. */
struct node *node_copy(struct arena *arena, const struct node *node);
/* Gives an item with no kind or apiVersion those of its list, minus "List". */
void node_inherit_kind(struct arena *arena, struct node *item, const struct node *list);

#endif
