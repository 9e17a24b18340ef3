#ifndef CORE_DOCUMENT_YAML_SYNTAX_H
#define CORE_DOCUMENT_YAML_SYNTAX_H

/* libyaml's marks and errors, in the terms of the file and of its author. */

#include <yaml.h>

#include "core/document/yaml_tree.h"

struct yaml_cursor {
	size_t bytes, characters;
};

struct position yaml_position(const struct yaml_text *text, yaml_mark_t mark);
/* A mark counts characters; this counts bytes. The cursor, zeroed at first, only moves forward. */
size_t yaml_offset(const struct yaml_text *text, struct yaml_cursor *cursor, yaml_mark_t mark);
/* Where text that starts at `start` ends. */
struct position position_after(struct position start, const char *text, size_t length);
/* Why the parser stopped. */
struct yaml_fault yaml_syntax_fault(struct arena *arena, const struct yaml_text *text,
                                    const yaml_parser_t *parser);

#endif
