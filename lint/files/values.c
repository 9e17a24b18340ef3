#include "lint/files/values.h"

#include <ctype.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/document/manifest.h"
#include "lint/files/lines.h"

enum { LONGEST_VALUE = 64 * 1024 };

struct env_reader {
	struct arena *arena;
	struct map *values;
	const char *at;
	struct buffer value;
	bool is_unknown;
};

/* No message quotes a value, which may be a credential. */
bool values_set(struct arena *arena, struct map *values, const char *pair, struct failure *failure)
{
	const char *equals = strchr(pair, '=');
	if (!equals || equals == pair) {
		fail(failure, "--set needs NAME=VALUE");
		return fail_hint(failure, "write it as --set NUM_NODES=4");
	}
	map_put(arena, values, arena_strndup(arena, pair, (size_t)(equals - pair)), equals + 1);
	return true;
}

static const char *take_name(struct env_reader *reader)
{
	const char *start = reader->at;
	while (isalnum((unsigned char)*reader->at) || *reader->at == '_')
		reader->at++;
	return arena_strndup(reader->arena, start, (size_t)(reader->at - start));
}

static void take_variable(struct env_reader *reader)
{
	bool has_braces = *++reader->at == '{';
	reader->at += has_braces;
	const char *value = map_get(reader->values, take_name(reader));
	reader->is_unknown |=
		!value || (has_braces && *reader->at != '}') || reader->value.length > LONGEST_VALUE;
	reader->at += has_braces && *reader->at == '}';
	if (!reader->is_unknown)
		buffer_add_text(&reader->value, value);
}

/* False if a quotation mark is never closed. */
static bool take_value(struct env_reader *reader)
{
	char quote = 0;
	size_t written = 0; /* without the blanks at the end */
	while (*reader->at && (quote || !strchr("\r\n", *reader->at))) {
		char character = *reader->at;
		if (!quote && character == '#' && strchr(" \t", reader->at[-1]))
			break;
		reader->is_unknown |=
			(quote != '\'' && character == '`') || (!quote && strchr("(;", character));
		if (quote != '\'' && character == '$') {
			take_variable(reader);
		} else if (character == quote || (!quote && strchr("\"'", character))) {
			quote = (char)(quote ? 0 : character);
			reader->at++;
		} else {
			reader->at += quote != '\'' && character == '\\' && reader->at[1];
			buffer_add_char(&reader->value, *reader->at++);
		}
		written = quote || !strchr(" \t", character) ? reader->value.length : written;
	}
	buffer_add_text(&reader->value, "");
	buffer_truncate(&reader->value, written);
	return !quote;
}

/* Returns the problem, or NULL. */
static const char *take_line(struct env_reader *reader)
{
	reader->at += strspn(reader->at, " \t");
	if (strchr("#\r\n", *reader->at) || text_starts(reader->at, "set ") ||
	    text_starts(reader->at, "echo "))
		return NULL;
	bool exports = text_starts(reader->at, "export ");
	reader->at += exports ? strlen("export") : 0;
	reader->at += strspn(reader->at, " \t");
	const char *name = take_name(reader);
	reader->at += strspn(reader->at, " \t");
	if (!*name || *reader->at != '=')
		return exports && *name ? NULL : "the line is not NAME=VALUE";
	reader->at += 1 + strspn(reader->at + 1, " \t");
	reader->is_unknown = false;
	bool is_closed = take_value(reader);
	const char *value = buffer_finish(&reader->value, reader->arena);
	map_put(reader->arena, reader->values, name, reader->is_unknown ? NULL : value);
	return is_closed ? NULL : "a quote is never closed";
}

bool values_load(struct arena *arena, struct map *values, const char *path, struct failure *failure)
{
	struct buffer contents = {0};
	bool is_read = file_read(path, MANIFEST_MAX_BYTES, &contents, failure);
	size_t length = contents.length;
	struct manifest file = manifest_decode(arena, buffer_finish(&contents, arena), length);
	if (!is_read || !manifest_is_sound(&file, path, failure))
		return false;
	for (struct env_reader reader = {.arena = arena, .values = values, .at = file.text};
	     *reader.at;) {
		const char *line = reader.at, *problem = take_line(&reader);
		if (problem) {
			fail(failure, "%s:%d: %s", path, 1 + count_line_breaks(file.text, line), problem);
			return fail_hint(failure, "lint runs no shell: keep only assignments in the file, or "
			                          "give the values with --set");
		}
		reader.at += strcspn(reader.at, "\n");
		reader.at += *reader.at == '\n';
	}
	return true;
}
