#include "lint/template/headings.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "lint/files/lines.h"

/* How far from its kind the rest of a heading is looked for, which keeps the time linear. */
enum { MOST_LINES_AWAY = 1000 };

struct search {
	struct arena *arena;
	line_list lines;
	struct heading heading;
	bool has_body;
};

/* What follows `key:` or `"key":` at the start of the range, or NULL. */
static const char *after_key(const char *at, const char *end, const char *key)
{
	size_t length = strlen(key);
	at += at < end && strchr("\"'", *at);
	if ((size_t)(end - at) <= length || memcmp(at, key, length) != 0)
		return NULL;
	at += length;
	at = skip_blanks(at + (*at == '"' || *at == '\''), end);
	return at < end && *at == ':' ? skip_blanks(at + 1, end) : NULL;
}

/* The same for a key inside braces. */
static const char *after_flow_key(const struct line *line, const char *key)
{
	const char *value = NULL;
	for (const char *at = find_text(line->start, line->end, "{"); at && at < line->end && !value;
	     at++)
		if (*at == '{' || *at == ',')
			value = after_key(skip_blanks(at + 1, line->end), line->end, key);
	return value;
}

static const char *word_at(struct arena *arena, const char *at, const char *end)
{
	at += at < end && strchr("\"'", *at);
	const char *start = at;
	while (at < end && (isalnum((unsigned char)*at) || strchr("./-", *at)))
		at++;
	return at > start ? arena_strndup(arena, start, (size_t)(at - start)) : NULL;
}

static const char *past_dashes(const struct line *line)
{
	const char *at = skip_blanks(line->start, line->end);
	while (line->end - at > 1 && at[0] == '-' && at[1] == ' ')
		at = skip_blanks(at + 1, line->end);
	return at;
}

/* A blank line, a comment or a template's control line says nothing of the indentation. */
static bool is_aside(const char *at, const char *end)
{
	return at == end || *at == '#' || (end - at > 1 && *at == '{' && strchr("{%#", at[1]));
}

static void read_sibling(struct search *search, const char *key, int number)
{
	const char *end = line_at(search->lines, number)->end;
	const char *version = after_key(key, end, "apiVersion");
	search->has_body |= after_key(key, end, "metadata") || after_key(key, end, "spec");
	if (version && !search->heading.api_version) {
		search->heading.api_version = word_at(search->arena, version, end);
		search->heading.line = LESSER(search->heading.line, number);
	}
}

/* Reads the keys of the kind's map, up or down from its line. */
static void read_siblings(struct search *search, int from, int step, ptrdiff_t column)
{
	for (int away = 1; away <= MOST_LINES_AWAY; away++) {
		int number = from + step * away;
		if (number < 1 || (size_t)number > search->lines.count)
			return;
		const struct line *line = line_at(search->lines, number);
		const char *start = skip_blanks(line->start, line->end), *key = past_dashes(line);
		if (is_aside(start, line->end) || start - line->start > column)
			continue;
		bool is_sibling = key - line->start == column, is_outer = start - line->start < column;
		if ((is_sibling && after_key(key, line->end, "kind")) || (is_outer && step > 0) ||
		    find_text(start, LESSER(start + strlen("---"), line->end), "---"))
			return;
		if (is_sibling)
			read_sibling(search, key, number);
		if (is_outer)
			return;
	}
}

static void read_block_heading(struct search *search, int number, const char *kind)
{
	const struct line *line = line_at(search->lines, number);
	const char *key = past_dashes(line);
	search->heading.kind = word_at(search->arena, kind, line->end);
	if (key == skip_blanks(line->start, line->end))
		read_siblings(search, number, -1, key - line->start);
	read_siblings(search, number, 1, key - line->start);
}

static void read_flow_heading(struct search *search, const struct line *line)
{
	const char *kind = after_flow_key(line, "kind");
	const char *version = kind ? after_flow_key(line, "apiVersion") : NULL;
	if (!version || *skip_blanks(line->start, line->end) == '#')
		return;
	search->heading.kind = word_at(search->arena, kind, line->end);
	search->heading.api_version = word_at(search->arena, version, line->end);
	search->has_body = after_flow_key(line, "metadata") || after_flow_key(line, "spec");
}

heading_list headings_of(struct arena *arena, const char *text, size_t length)
{
	heading_list headings = {0};
	line_list lines = lines_of(arena, text, length);
	for (int number = 1; (size_t)number <= lines.count; number++) {
		const struct line *line = line_at(lines, number);
		struct search search = {.arena = arena, .lines = lines, .heading.line = number};
		const char *kind = after_key(past_dashes(line), line->end, "kind");
		if (kind)
			read_block_heading(&search, number, kind);
		else
			read_flow_heading(&search, line);
		if (search.has_body)
			PUSH(arena, headings, search.heading);
	}
	return headings;
}
