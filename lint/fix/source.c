#include "lint/fix/source.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

struct source source_of(struct arena *arena, const struct manifest *manifest)
{
	line_list lines = lines_of(arena, manifest->text, manifest->length);
	bool crlf = lines.count > 1 && *lines.items[0].end == '\r';
	return (struct source){arena, manifest, lines, crlf ? "\r\n" : "\n"};
}

bool is_flow(const struct node *node)
{
	return node->flags & NODE_FLOW;
}

const char *key_start(const struct source *source, const struct node *member)
{
	return lines_locate(source->lines, member->key_at);
}

const char *value_end(const struct source *source, const struct node *node)
{
	const char *end = lines_locate(source->lines, node->end);
	while (end > source->manifest->text && strchr(" \t\r\n", end[-1]))
		end--;
	return end;
}

const char *line_end(const struct source *source, const char *at)
{
	const char *end = source->manifest->text + source->manifest->length;
	while (at < end && *at != '\r' && *at != '\n')
		at++;
	return at;
}

const char *skip_space(const struct source *source, const char *at)
{
	const char *end = source->manifest->text + source->manifest->length;
	while (at < end && strchr(" \t\r\n", *at))
		at++;
	return at;
}

bool starts_line(const struct source *source, const struct node *member)
{
	const struct line *line = line_at(source->lines, member->key_at.line);
	return skip_blanks(line->start, line->end) == key_start(source, member);
}

const char *new_line(const struct source *source, int column)
{
	return arena_printf(source->arena, "%s%*s", source->line_break, GREATER(column, 1) - 1, "");
}

const char *shifted(const struct source *source, const char *at, const char *end, int by)
{
	struct buffer out = {0};
	while (at < end) {
		buffer_add_char(&out, *at);
		if (*at++ != '\n' || at == end || *at == '\r' || *at == '\n')
			continue;
		buffer_printf(&out, "%*s", GREATER(by, 0), "");
		for (int left = by; left < 0 && at < end && *at == ' '; left++)
			at++;
	}
	return buffer_finish(&out, source->arena);
}

int first_line_about(const struct source *source, struct position member)
{
	int number = member.line;
	for (; number > 2; number--) {
		const struct line *above = line_at(source->lines, number - 1);
		const char *start = skip_blanks(above->start, above->end);
		if (start == above->end || *start != '#' || start - above->start != member.column - 1)
			break;
	}
	return number;
}

struct position entry_at(const struct source *source, const struct node *entry)
{
	if (entry->key || is_flow(entry->parent))
		return entry->key ? entry->key_at : entry->at;
	struct position dash = {entry->at.line, entry->parent->at.column};
	while (dash.line > entry->parent->at.line && *lines_locate(source->lines, dash) != '-')
		dash.line--;
	return dash;
}

const char *entry_start(const struct source *source, const struct node *entry)
{
	return lines_locate(source->lines, entry_at(source, entry));
}

const char *annotated_start(const struct source *source, const struct node *entry)
{
	struct position at = entry_at(source, entry);
	return lines_locate(source->lines, (struct position){first_line_about(source, at), at.column});
}
