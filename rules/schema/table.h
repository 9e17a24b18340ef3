#ifndef RULES_SCHEMA_TABLE_H
#define RULES_SCHEMA_TABLE_H

/* Field tables: what a CRD's schema accepts, by release. rules/tables/README.md gives their text.
 */

#include "core/base/map.h"
#include "core/base/pattern.h"
#include "core/base/release.h"
#include "core/document/node.h"

enum shape_type {
	SHAPE_ANY,
	SHAPE_STRING,
	SHAPE_INTEGER,
	SHAPE_NUMBER,
	SHAPE_BOOLEAN,
	SHAPE_INT_OR_STRING,
	SHAPE_LIST,
	SHAPE_MAP,    /* any keys, one shape of value */
	SHAPE_OBJECT, /* named fields */
};

/* Infinite where there is no bound. */
struct bounds {
	double least, most;
};

/* A rule in CEL that holds on creation. Only a CRD that the user gave keeps its message. */
struct validation {
	const char *rule, *message;
};

struct shape {
	enum shape_type type;
	bool nullable;
	bool open;   /* unknown fields are kept */
	bool unique; /* no two items are equal */
	bool is_quantity, limits_size;
	const char *format;
	const struct node *default_value;
	string_list choices;
	string_list keys; /* no two items have the same values in these fields */
	struct pattern *pattern;
	LIST(const struct validation *) validations;
	struct bounds value, size;
	const struct shape *element; /* of a list or a map */
	const struct record *record; /* of an object */
};

struct field {
	const char *name;
	const struct shape *shape;
	bool required;
};

struct record {
	const struct field *items; /* sorted by name */
	size_t count;
	struct map by_name;
	string_list needed; /* required, with no default */
};

/* One kind, at one API version, in one release. */
struct kind_table {
	enum project project; /* PROJECT_COUNT for a CRD that the user gave */
	struct version release;
	const char *api_version, *group, *kind, *plural;
	bool namespaced;
	bool drops_status; /* it has the status subresource */
	bool deprecated;
	const struct shape *shape;
};

typedef LIST(const struct kind_table *) table_list;

/* Read-only once loaded, so threads may share it. */
struct tables {
	table_list kinds; /* each project's oldest release first */
	struct map by_kind;
	struct map records;
	LIST(struct pattern *) patterns; /* only those of the latest load */
};

/* Every release that the program knows. Loaded on first use. */
const struct tables *builtin_tables(void);
/* The tables of `base`, if any, and of a text from the importer. */
struct tables *tables_load(struct arena *arena, const struct tables *base, const char *text);
/* Those of `kinds` that have this name, in any group. */
table_list tables_of_kind(const struct tables *tables, const char *kind);
/* Frees the compiled patterns, which live outside the arena. */
void tables_release(struct tables *tables);

/* NULL unless the shape is an object with that field. */
const struct field *shape_field(const struct shape *shape, const char *name);
/* The shape of a member with that key, or for NULL of a list's item. NULL if there is none. */
const struct shape *shape_child(const struct shape *shape, const char *key);
/* The same for a map's member. */
const struct shape *shape_member(const struct shape *shape, const struct node *member);
/* The shape of a node below `root`, which has the shape `top`. */
const struct shape *shape_at(const struct shape *top, const struct node *root,
                             const struct node *node);
/* "at least 1", for bounds of which one is finite. */
const char *bounds_text(struct arena *arena, struct bounds bounds);
/* The word for a type in a table's text. */
const char *shape_type_word(enum shape_type type);

#endif
