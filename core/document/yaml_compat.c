#include "core/document/yaml_compat.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"

/* U+FDD0 and U+FDD1, which Unicode keeps for a program's own use. */
static const char COLON[] = "\xEF\xB7\x90", BACKSLASH[] = "\xEF\xB7\x91";

enum { ESCAPE_SIZE = 6, PAIR_SIZE = 12, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00 };

static struct yaml_text with_bytes(struct arena *arena, struct yaml_text text, struct buffer *bytes)
{
	text.length = bytes->length;
	text.bytes = buffer_finish(bytes, arena);
	return text;
}

static unsigned long escaped_unit(const char *escape)
{
	return strtoul((char[]){escape[2], escape[3], escape[4], escape[5], '\0'}, NULL, 16);
}

static bool needs_escape(uint32_t character)
{
	return (character >= 0x7F && character <= 0x9F) || character == 0x2028 || character == 0x2029 ||
	       character == 0xFFFE || character == 0xFFFF;
}

/* Copies the string that starts at `at`, and returns where it ends. */
static const char *add_json_string(struct buffer *out, const char *at, const char *end)
{
	int columns_lost = 0;
	buffer_add_char(out, *at++);
	for (size_t size; at < end && *at != '"'; at += size) {
		uint32_t character = 0;
		size = *at == '\\' ? 2 : utf8_next(at, (size_t)(end - at), &character);
		bool room = *at == '\\' && end - at > PAIR_SIZE && at[1] == 'u';
		unsigned long high = room ? escaped_unit(at) - HIGH_SURROGATE : ULONG_MAX;
		if (high < 1024) {
			unsigned long low = escaped_unit(at + ESCAPE_SIZE) - LOW_SURROGATE;
			buffer_printf(out, "\\U%08lX", 0x10000 + (high << 10 | low));
			size = PAIR_SIZE;
			columns_lost += 2;
		} else if (needs_escape(character)) {
			buffer_printf(out, "\\u%04X", character);
		} else {
			buffer_add(out, at, size);
		}
	}
	buffer_printf(out, "\"%*s", columns_lost, "");
	return at + 1;
}

struct yaml_text json_compat(struct arena *arena, struct yaml_text text)
{
	struct buffer out = {0};
	size_t string_end = 0;
	for (const char *at = text.bytes, *end = at + text.length; at < end;) {
		if (*at == '"') {
			at = add_json_string(&out, at, end);
			string_end = out.length;
		} else if (*at++ == ':' && out.length > string_end) {
			/* YAML wants the colon on its key's line. */
			buffer_add_char(&out, ' ');
			memmove(out.data + string_end + 1, out.data + string_end, out.length - string_end - 1);
			out.data[string_end] = ':';
		} else {
			buffer_add_char(&out, at[-1]);
		}
	}
	return with_bytes(arena, text, &out);
}

struct yaml_text yaml_compat(struct arena *arena, struct yaml_text text)
{
	struct buffer out = {0};
	bool escaped = false;
	for (size_t i = 0; i < text.length; i++) {
		const char *at = text.bytes + i;
		bool inside = i + 1 < text.length && at[1];
		if (*at == '\\' && !escaped && inside && at[1] == '\'')
			buffer_add_text(&out, BACKSLASH);
		else if (*at == ':' && i && !strchr("\"' ", at[-1]) && inside && strchr(",]}", at[1]))
			buffer_add_text(&out, COLON);
		else
			buffer_add_char(&out, *at);
		escaped = *at == '\\' && !escaped;
	}
	return with_bytes(arena, text, &out);
}

const char *compat_restore(struct arena *arena, const char *scalar, bool double_quoted)
{
	struct buffer out = {0};
	while (*scalar) {
		bool colon = text_starts(scalar, COLON);
		if (colon || text_starts(scalar, BACKSLASH)) {
			buffer_add_text(&out, colon ? ":" : double_quoted ? "" : "\\");
			scalar += strlen(COLON);
		} else {
			buffer_add_char(&out, *scalar++);
		}
	}
	return buffer_finish(&out, arena);
}
