#ifndef RULES_SCHEMA_WALK_H
#define RULES_SCHEMA_WALK_H

/* The walk of one object against its table, shared by the files of this folder. */

#include "rules/schema/choice.h"
#include "rules/schema/rules.h"

/* The walk stops here, which bounds the time that suggestions take. */
enum { MOST_FAULTS = 100 };

/* A field that a map lacks. */
struct absence {
	const struct node *map;
	const char *name;
};

/* A value whose shape has rules in CEL. */
struct guarded_node {
	const struct node *node;
	const struct shape *shape;
};

struct walk {
	struct review *review;
	struct arena *arena;
	const struct tables *tables;
	const struct kind_table *table;
	bool approximate; /* see struct table_choice */
	bool quiet;       /* count faults and report none */
	bool names_only;  /* inside a status that the server drops once it has checked the names */
	size_t faults;
	/* Required fields are reported last, unless a misspelt or misplaced one explains them. */
	LIST(struct absence) missing, explained;
	LIST(struct guarded_node) guarded;
	/* Where the latest misplaced field belongs: its neighbours that follow it are one mistake. */
	struct {
		const struct node *from, *into;
		const char *within;
	} latest_move;
};

extern const struct rule rule_unknown_kind, rule_unknown_api_version, rule_retired_api_version,
	rule_deprecated_api_version, rule_not_an_object, rule_unknown_field, rule_misplaced_field,
	rule_missing_field, rule_wrong_type, rule_invalid_value, rule_integer_overflow,
	rule_invalid_quantity, rule_duplicate_item, rule_nested_min_resources, rule_node_selector_form,
	rule_invalid_name, rule_invalid_metadata, rule_crd_validation;

/* walk.c */
void walk_node(struct walk *walk, const struct node *node, const struct shape *shape);
/* Counts a fault, and returns whether to report it. */
bool walk_fault(struct walk *walk) RARELY_CALLED;
/* Whether the value would be accepted there. */
bool walk_fits(const struct walk *walk, const struct node *node, const struct shape *shape);
/* The same, overlooking faults inside a collection, which are mistakes of their own. */
bool walk_suits(const struct walk *walk, const struct node *node, const struct shape *shape);
/* Marks a node as refused for a mistake that is already reported. */
void walk_flag(struct walk *walk, const struct node *node);
/* Notes that the field is written, but under another name or in another place. */
void walk_explain(struct walk *walk, const struct node *map, const char *name);
/* How a message names a value: "replicas" in quotes, or an item of "args". */
const char *walk_subject(const struct walk *walk, const struct node *node);
/* How a message names a map: its last keys, such as Worker.template.spec. */
const char *walk_place(const struct walk *walk, const struct node *node);

/* identity.c: reports an apiVersion or kind that nearly names a known one, and returns whether. */
bool check_near_miss(struct review *review, const struct tables *tables);
void report_unserved(struct review *review, const struct tables *tables,
                     const struct table_choice *choice);
void report_deprecated(const struct walk *walk);

/* value.c */
void check_scalar(struct walk *walk, const struct node *node, const struct shape *shape);
void check_size(struct walk *walk, const struct node *node, const struct shape *shape);
/* mismatch.c */
void report_wrong_type(struct walk *walk, const struct node *node, const struct shape *shape);
/* unknown.c */
void report_unknown_field(struct walk *walk, const struct node *member, const struct shape *shape);
/* metadata.c */
void check_metadata(struct walk *walk);
/* validations.c */
void check_validations(struct walk *walk);

#endif
