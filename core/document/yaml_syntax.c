#include "core/document/yaml_syntax.h"

#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"

struct position yaml_position(const struct yaml_text *text, yaml_mark_t mark)
{
	int indent = mark.line ? 1 : GREATER(text->start.column, 1);
	return (struct position){GREATER(text->start.line, 1) + (int)mark.line,
	                         (int)mark.column + indent};
}

size_t yaml_offset(const struct yaml_text *text, struct yaml_cursor *cursor, yaml_mark_t mark)
{
	uint32_t character;
	for (; cursor->characters < mark.index && cursor->bytes < text->length; cursor->characters++)
		cursor->bytes +=
			utf8_next(text->bytes + cursor->bytes, text->length - cursor->bytes, &character);
	return cursor->bytes;
}

struct position position_after(struct position start, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		start.line += text[i] == '\n';
		start.column = text[i] == '\n' ? 1 : start.column + ((text[i] & 0xC0) != 0x80);
	}
	return start;
}

static struct position position_at(const struct yaml_text *text, size_t offset)
{
	return position_after(yaml_position(text, (yaml_mark_t){0}), text->bytes,
	                      LESSER(offset, text->length));
}

static bool has_at(const struct yaml_text *text, size_t offset, const char *wanted)
{
	size_t length = strlen(wanted);
	return text->length - offset >= length && memcmp(text->bytes + offset, wanted, length) == 0;
}

struct yaml_fault yaml_syntax_fault(struct arena *arena, const struct yaml_text *text,
                                    const yaml_parser_t *parser)
{
	const char *problem = text_or(parser->problem, "it cannot be read");
	const char *hint = "check the indentation, and quote any value that holds ': ' or ' #'";
	bool lacks_colon = text_contains(parser->context, "simple key");
	yaml_mark_t mark = lacks_colon ? parser->context_mark : parser->problem_mark;
	struct position at = yaml_position(text, mark);
	size_t offset = yaml_offset(text, &(struct yaml_cursor){0}, mark);
	if (parser->error == YAML_READER_ERROR) {
		at = position_at(text, parser->problem_offset);
		hint = "remove the character, and save the file as UTF-8";
	} else if (text_contains(problem, "tab") || has_at(text, offset, "\t")) {
		problem = "a tab is used for indentation";
		hint = "indent with spaces";
	} else if (text_contains(problem, "escape") || text_contains(problem, "hexdecimal")) {
		problem = "unknown escape after a backslash";
		hint = "write the backslash twice, or use single quotes";
	} else if (text_contains(parser->context, "quoted scalar")) {
		at = yaml_position(text, parser->context_mark);
		problem = "this quote is never closed";
		hint = "add the closing quote";
	} else if (has_at(text, offset, "```")) {
		problem = "this is the fence of a Markdown block";
		hint = "remove this line and the closing fence";
	} else if (text_contains(problem, "cannot start any token")) {
		problem = "a bare value cannot start with this character";
		hint = "put the value in quotes";
	} else if (has_at(text, 0, "//")) {
		at = position_at(text, 0);
		problem = "// does not start a comment";
		hint = "remove the line";
	} else if (text_contains(parser->context, "flow")) {
		hint = "check the commas and the closing brackets";
	}
	problem = arena_printf(arena, "not valid %s: %s", text->is_json ? "JSON" : "YAML", problem);
	return (struct yaml_fault){problem, hint, at, YAML_SYNTAX};
}
