#ifndef CORE_DOCUMENT_JSON_H
#define CORE_DOCUMENT_JSON_H

/* JSON to and from the document tree, through cJSON. Its nodes have no positions. */

#include "core/base/buffer.h"
#include "core/document/node.h"

/*
 * Parses the first value in the text, into the arena. `used` gets the bytes consumed, or on
 * failure (NULL) the offset of the fault. Members named managedFields are left out.
 */
struct node *json_parse_value(struct arena *arena, const char *text, size_t length, size_t *used);
/* NULL unless the text is exactly one value. */
struct node *json_parse(struct arena *arena, const char *text, size_t length);

/* Called with each item of a list; the item and anything put in `scratch` last until it returns. */
typedef void json_item_visitor(void *context, struct node *item, struct arena *scratch);

/*
 * Parses an object whose `items` may be huge, an item at a time. Returns the object with those
 * items left out; `used` is as above. An item with no kind takes the list's, minus "List".
 */
struct node *json_parse_list(struct arena *arena, const char *text, size_t length, size_t *used,
                             json_item_visitor *visit, void *context);

enum json_layout { JSON_COMPACT, JSON_INDENTED };

/* Always valid UTF-8 with no raw control characters, and no newline at the end. */
void json_write(struct buffer *out, const struct node *node, enum json_layout layout);
/* On standard output, with a newline. */
void json_print(const struct node *node, enum json_layout layout);
const char *json_text(struct arena *arena, const struct node *node);

/* A tree from JSON. Any text from the cluster that goes into the format must be json_quoted. */
struct node *json_value(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *json_quoted(struct arena *arena, const char *text);

#endif
