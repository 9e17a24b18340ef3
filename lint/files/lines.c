#include "lint/files/lines.h"

#include <string.h>

#include "core/base/escape.h"

line_list lines_of(struct arena *arena, const char *text, size_t length)
{
	line_list lines = {0};
	for (const char *at = text, *end = text + length, *next = text; next;
	     at = next ? next + 1 : end) {
		next = memchr(at, '\n', (size_t)(end - at));
		const char *stop = next ? next : end;
		PUSH(arena, lines,
		     (struct line){at, stop > at && stop[-1] == '\r' ? stop - 1 : stop,
		                   skip_ascii(at, stop) == stop});
	}
	return lines;
}

const struct line *line_at(line_list lines, int number)
{
	return &lines.items[LESSER((size_t)GREATER(number, 1), lines.count) - 1];
}

const char *lines_locate(line_list lines, struct position position)
{
	const struct line *line = line_at(lines, position.line);
	ptrdiff_t characters = GREATER(position.column, 1) - 1;
	if (line->ascii)
		return line->start + LESSER(characters, line->end - line->start);
	const char *at = line->start;
	for (; at < line->end; at++)
		if ((*at & 0xC0) != 0x80 && characters-- == 0)
			break;
	return at;
}

const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '\t'))
		at++;
	return at;
}

const char *find_text(const char *start, const char *end, const char *text)
{
	size_t length = strlen(text);
	/* memmem builds a table on each call, which costs more than searching a small file. */
	for (const char *at = start; (size_t)(end - at) >= length; at++) {
		at = memchr(at, *text, (size_t)(end - at) - length + 1);
		if (!at || memcmp(at, text, length) == 0)
			return at;
	}
	return NULL;
}

int count_line_breaks(const char *at, const char *end)
{
	int count = 0;
	for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
		count++;
	return count;
}
