#ifndef CORE_PARTS_LABELS_H
#define CORE_PARTS_LABELS_H

/* Labels and the selectors over them. */

#include "core/base/pool.h"
#include "core/document/node.h"

/* A read-only array in a pool. `items` is NULL if the field was absent, and not if it was empty. */
#define SPAN(type) \
	struct { \
		const type *items; \
		size_t count; \
	}

/* Makes the span a longer copy of itself, in the arena. */
#define SPAN_APPEND(arena, span, ...) \
	do { \
		__typeof__(__VA_ARGS__) span_item = __VA_ARGS__; \
		LIST(__typeof__(span_item)) longer = {(void *)(span).items, (span).count, 0}; \
		PUSH(arena, longer, span_item); \
		(span).items = longer.items; \
		(span).count = longer.count; \
	} while (0)

/* What every decode function needs: `scratch` holds work in progress, the pool the result. */
struct decoder {
	struct pool *pool;
	struct arena *scratch;
	bool keeps_source; /* see `source` in object.h */
};

struct label {
	const char *key, *value;
};

struct requirement {
	const char *key;
	const char *operator_name; /* In, NotIn, Exists, DoesNotExist, Gt or Lt */
	struct strings {
		const char *const *items;
		size_t count;
	} values;
};

typedef SPAN(struct label) label_set;
/* All the requirements must hold. An absent selector matches nothing, an empty one everything. */
typedef SPAN(struct requirement) selector;

/* A pooled copy of the string at a dot-separated path, or NULL. */
const char *decode_text(struct decoder *decoder, const struct node *node, const char *path);
struct strings decode_strings(struct decoder *decoder, const struct node *list);
/* The string at that path in each item that has one. */
struct strings decode_plucked(struct decoder *decoder, const struct node *list, const char *path);
label_set decode_labels(struct decoder *decoder, const struct node *map);
/* A list of key, operator and values. */
selector decode_requirements(struct decoder *decoder, const struct node *list);
/* matchLabels and matchExpressions. */
selector decode_selector(struct decoder *decoder, const struct node *map);

bool strings_have(struct strings strings, const char *text);
const char *label_value(label_set labels, const char *key);
/* `value` is NULL when the label is absent. */
bool requirement_holds(const struct requirement *requirement, const char *value);
bool selector_matches(selector requirements, label_set labels);
/* "pool=a100", "zone in (a, b)" */
const char *requirement_text(struct arena *arena, const struct requirement *requirement);
const char *selector_text(struct arena *arena, selector requirements);

#endif
