#ifndef RULES_POD_FIELDS_H
#define RULES_POD_FIELDS_H

/*
 * What the API server asks of a pod beyond its schema, as tables of fields, and the walk over them.
 * Values of the wrong type are the schema's business, and are passed over here.
 */

#include "rules/review/rule.h"

/* One role's template under review. */
struct pod_check {
	struct review *review;
	const struct role *role;
	const struct node *metadata, *spec;
	const struct node *container; /* the one being walked, or NULL */
	const struct rule *rule;      /* of the innermost shape that has one */
	struct map labels;            /* the template's; filled on first use */
	struct map volumes, device_claims, container_names, host_ports;
	struct map *job_volumes;          /* a Volcano Job's own, by mount path */
	const struct pod_spec *defaulted; /* with what the LimitRanges add */
	const struct container *defaults; /* what they add to a container with no resources */
	size_t findings_read;             /* see is_refused */
	bool volume_misnamed;             /* so a mount that finds no volume is the same mistake */
};

typedef void node_check(struct pod_check *check, const struct node *node);

struct format {
	const char *(*fault)(const char *text); /* as in names.h */
	const char *hint;
};

struct range {
	int64_t least, most;
	const char *hint; /* if the bounds do not say enough */
};

enum field_flag {
	REQUIRED = 1 << 0,
	EVEN_EMPTY = 1 << 1, /* "" and 0 are values; in other fields they stand for the default */
	UNIQUE = 1 << 2,     /* among the items of the list that holds this map */
	CHOICE = 1 << 3,     /* a map has exactly one of the fields so marked */
};

/* A field that holds a list is judged item by item, except by `check`, which gets it whole. */
struct field {
	const char *key;
	unsigned flags;
	const char *words; /* the allowed values, space-separated */
	const struct format *format;
	const struct range *range;
	const struct shape *shape;
	node_check *check;
};

struct shape {
	const struct rule *rule;
	const char *noun;           /* in messages; the map's own key by default */
	const struct field *fields; /* see FIELDS */
	const struct shape *base;   /* further fields, shared with another shape */
	bool choice_is_optional;
	node_check *relate; /* judges the fields together, once each is valid by itself */
};

/* A table, ended by a field with no key. */
#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})

void check_shape(struct pod_check *check, const struct shape *shape, const struct node *map);
/* Judges one value of a map called `noun`, for a field whose rules depend on its surroundings. */
void check_field(struct pod_check *check, const char *noun, const struct field *field,
                 const struct node *value);

/* "Worker", "task 'worker'" or "container 'main' of Worker" */
const char *pod_place(const struct pod_check *check);
/* Reports under check->rule, adding the place. The caller gives the hint. */
struct finding *refuse(struct pod_check *check, const struct node *node, const char *format, ...)
	PRINTF_LIKE(3, 4) RARELY_CALLED;
struct finding *refuse_key(struct pod_check *check, const struct node *node, const char *format,
                           ...) PRINTF_LIKE(3, 4) RARELY_CALLED;

/* Whether the template has an error already, which a check across its parts would only echo. */
bool is_refused(struct pod_check *check);

/* Remembers the node under the text, and says whether that text was there already. */
bool seen_before(struct pod_check *check, struct map *seen, const char *text,
                 const struct node *node);
bool is_true(const struct node *map, const char *path);
bool in_init_container(const struct pod_check *check);
node_check check_labels;

#endif
