#ifndef RULES_CEL_VALUE_H
#define RULES_CEL_VALUE_H

/* What an expression works on. Values live in an arena, and do not change once built. */

#include "core/base/quantity.h"
#include "core/document/node.h"

enum cel_type {
	CEL_NULL,
	CEL_BOOL,
	CEL_INT,
	CEL_DOUBLE,
	CEL_STRING,
	CEL_QUANTITY,
	CEL_SEMVER,
	CEL_LIST,
	CEL_MAP,
	CEL_OPTIONAL, /* of one item or none */
	CEL_ERROR,    /* the real evaluator would fail too */
	CEL_UNKNOWN,  /* outside the subset, past a limit, or resting on what cannot be known */
};

typedef LIST(const struct cel_value *) cel_values;

struct cel_value {
	enum cel_type type;
	union {
		bool boolean;
		int64_t integer;
		double real;
		quantity amount;
	};
	const char *text; /* a string, a quantity or version as written, or why there is no value */
	cel_values items, keys;
	const struct cel_value *otherwise; /* what a map gives for any other key, or NULL */
	const struct node *source;         /* where a file says it, or NULL */
	const char *label;                 /* if set, an evaluation that reads the value reports it */
};

struct cel_value *cel_new(struct arena *arena, enum cel_type type);
struct cel_value *cel_bool(struct arena *arena, bool value);
struct cel_value *cel_int(struct arena *arena, int64_t value);
struct cel_value *cel_double(struct arena *arena, double value);
struct cel_value *cel_string(struct arena *arena, const char *text);
/* These two give an error for text that is not one. */
struct cel_value *cel_quantity(struct arena *arena, const char *text);
struct cel_value *cel_semver(struct arena *arena, const char *text);
/* `item` is NULL for none. */
struct cel_value *cel_optional(struct arena *arena, const struct cel_value *item);
/* Of the type CEL_ERROR or CEL_UNKNOWN. */
struct cel_value *cel_failure(struct arena *arena, enum cel_type type, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Null members are left out, as the API server prunes them. */
struct cel_value *cel_of_node(struct arena *arena, const struct node *node);
void cel_put(struct arena *arena, struct cel_value *map, const char *key,
             const struct cel_value *value);

bool cel_failed(const struct cel_value *value);
/* The member itself, not the map's `otherwise`; or NULL. */
const struct cel_value *cel_member(const struct cel_value *map, const struct cel_value *key);
/* A bool, or what is unknown inside either. Each comparison takes one from `steps`. */
const struct cel_value *cel_equal(struct arena *arena, const struct cel_value *a,
                                  const struct cel_value *b, long *steps);
/* Sets `order` as strcmp does. False if the two have no order. */
bool cel_compare(const struct cel_value *a, const struct cel_value *b, int *order);
/* A scalar as string() gives it; NULL for anything else. */
const char *cel_text(struct arena *arena, const struct cel_value *value);

#endif
