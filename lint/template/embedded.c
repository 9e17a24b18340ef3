#include "lint/template/embedded.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "lint/template/headings.h"

/* Keeps the time linear in a script full of << that open nothing. */
enum { MOST_UNENDED = 100 };

static struct piece piece_within(const struct piece *outer)
{
	struct piece piece = *outer;
	piece.language = LANGUAGE_YAML;
	piece.target = NULL;
	piece.is_manifest = false;
	piece.depth++;
	piece.is_unfinished = true;
	return piece;
}

static bool is_margin(char character)
{
	return character == ' ' || character == '\t' || character == '>';
}

static int margin_of(const struct line *line)
{
	const char *at = line->start;
	while (at < line->end && is_margin(*at))
		at++;
	return (int)(at - line->start);
}

static bool is_ellipsis(const char *at, const char *end)
{
	at = skip_blanks(at + LESSER((ptrdiff_t)strspn(at, "#/"), end - at), end);
	at += at < end && strchr("[(<", *at);
	return at < end && (text_starts(at, "...") || text_starts(at, "…"));
}

/* The lines between two others, less their indentation. */
static struct piece piece_between(struct arena *arena, const struct piece *outer, line_list lines,
                                  int above, int below, int indent)
{
	struct piece piece = piece_within(outer);
	struct buffer text = {0};
	piece.lines_before += above;
	piece.indent += indent;
	for (int number = above + 1; number < below; number++) {
		const struct line *line = line_at(lines, number);
		const char *start = line->start + LESSER(margin_of(line), indent);
		if (piece.is_prose && is_ellipsis(skip_blanks(start, line->end), line->end))
			piece.is_partial = true;
		else
			buffer_add(&text, start, (size_t)(line->end - start));
		buffer_add_char(&text, '\n');
	}
	piece.length = text.length;
	piece.text = buffer_finish(&text, arena);
	return piece;
}

static void add_if_it_holds_object(struct arena *arena, struct piece piece, piece_list *pieces)
{
	if (piece.is_manifest ||
	    (strstr(piece.text, "kind") && headings_of(arena, piece.text, piece.length).count))
		PUSH(arena, *pieces, piece);
}

static size_t fence_length(const char *at, const char *end)
{
	size_t length = at < end && strchr("`~", *at) ? strspn(at, (char[]){*at, '\0'}) : 0;
	return length >= 3 && !(*at == '`' && find_text(at + length, end, "`")) ? length : 0;
}

void add_fences(struct arena *arena, const struct piece *markdown, piece_list *pieces)
{
	line_list lines = lines_of(arena, markdown->text, markdown->length);
	for (int number = 1; (size_t)number <= lines.count; number++) {
		const struct line *line = line_at(lines, number);
		int indent = margin_of(line), top = number;
		const char *fence = line->start + indent;
		size_t length = fence_length(fence, line->end);
		if (!length)
			continue;
		while ((size_t)++number <= lines.count) {
			const struct line *inner = line_at(lines, number);
			const char *start = inner->start + margin_of(inner);
			if (*start == *fence && fence_length(start, inner->end) >= length)
				break;
		}
		/* A diff's lines start with a sign. */
		if (!find_text(fence, line->end, "diff"))
			add_if_it_holds_object(
				arena, piece_between(arena, markdown, lines, top, number, indent), pieces);
	}
}

/* The word that ends the here-document which the line opens, or NULL. */
static const char *here_word(struct arena *arena, const struct line *line, bool *is_quoted)
{
	const char *at = find_text(line->start, line->end, "<<");
	if (!at || *skip_blanks(line->start, line->end) == '#')
		return NULL;
	at = skip_blanks(at + strlen("<<") + (at[2] == '-' || at[2] == '~'), line->end);
	*is_quoted = at < line->end && strchr("\"'\\", *at);
	const char *word = at += *is_quoted;
	while (at < line->end && (isalnum((unsigned char)*at) || *at == '_' || *at == '-'))
		at++;
	return at > word && !isdigit((unsigned char)*word)
	           ? arena_strndup(arena, word, (size_t)(at - word))
	           : NULL;
}

static int line_with_only(line_list lines, int after, const char *word)
{
	for (int number = after + 1; (size_t)number <= lines.count; number++) {
		const struct line *line = line_at(lines, number);
		const char *start = skip_blanks(line->start, line->end);
		if (text_starts(start, word) && strchr(" \t\r\n)\"'", start[strlen(word)]))
			return number;
	}
	return 0;
}

static int first_indent(line_list lines, int above, int below)
{
	for (int number = above + 1; number < below; number++) {
		const struct line *line = line_at(lines, number);
		const char *start = skip_blanks(line->start, line->end);
		if (start < line->end && !text_starts(start, "{{") && !text_starts(start, "{%"))
			return (int)(start - line->start);
	}
	return 0;
}

void add_here_documents(struct arena *arena, const struct piece *script, piece_list *pieces)
{
	if (!strstr(script->text, "<<"))
		return;
	line_list lines = lines_of(arena, script->text, script->length);
	for (int number = 1, unended = 0; (size_t)number <= lines.count && unended < MOST_UNENDED;
	     number++) {
		const struct line *line = line_at(lines, number);
		bool is_quoted;
		const char *word = here_word(arena, line, &is_quoted);
		if (!word)
			continue;
		int top = number;
		while ((size_t)top < lines.count && line_at(lines, top)->end[-1] == '\\')
			top++;
		int bottom = line_with_only(lines, top, word);
		unended += !bottom;
		if (!bottom)
			continue;
		struct piece piece =
			piece_between(arena, script, lines, top, bottom, first_indent(lines, top, bottom));
		const char *end = line_at(lines, top)->end;
		piece.is_expanded |= !is_quoted;
		piece.is_partial |=
			find_text(line->start, end, "patch") || find_text(line->start, end, " delete ");
		add_if_it_holds_object(arena, piece, pieces);
		number = bottom;
	}
}

void add_definitions(struct arena *arena, const struct piece *piece, action_list actions,
                     piece_list *pieces)
{
	line_list lines = {0};
	for (size_t i = 0; i < actions.count; i++) {
		const struct action *action = &actions.items[i];
		if (action->type != ACTION_DEFINE)
			continue;
		i = (size_t)action->closer;
		lines = lines.count ? lines : lines_of(arena, piece->text, piece->length);
		int top = action->last_line, bottom = actions.items[i].line;
		struct piece body =
			piece_between(arena, piece, lines, top, bottom, first_indent(lines, top, bottom));
		/* A library chart merges it with another. */
		body.is_partial = true;
		add_if_it_holds_object(arena, body, pieces);
	}
}

/* From the piece's own lines, which have every branch. False if the string is not on them. */
static bool read_block(struct arena *arena, const struct piece *piece, line_list lines,
                       const struct node *string, struct piece *block)
{
	if (!(string->flags & NODE_BLOCK_SCALAR) || piece->pin.line)
		return false;
	int top = string->at.line - piece->lines_before, bottom = top + 1;
	struct position header = {top, string->at.column - piece->indent};
	if (!find_text(lines_locate(lines, header), line_at(lines, top)->end, "|"))
		return false;
	int end = string->end.line - piece->lines_before + (string->end.column > 1);
	int indent = first_indent(lines, top, end);
	for (; bottom < end; bottom++) {
		const struct line *line = line_at(lines, bottom);
		const char *start = skip_blanks(line->start, line->end);
		if (start < line->end && start - line->start < indent && *start != '{')
			break;
	}
	*block = piece_between(arena, piece, lines, top, bottom, indent);
	return true;
}

/* A kustomization's, or the manifest of an Argo step that creates nothing. */
static bool is_patch_text(const struct node *string)
{
	const char *key = string->key ? string->key : string->parent->key;
	return text_among(key, "patch patchesStrategicMerge") ||
	       (text_equal(key, "manifest") &&
	        text_among(node_text(string->parent, "action"), "patch get delete"));
}

void add_strings(struct arena *arena, const struct piece *piece, line_list *lines,
                 const struct node *node, piece_list *pieces)
{
	EACH_CHILD(child, node) {
		if (is_record_key(child->key))
			continue;
		add_strings(arena, piece, lines, child, pieces);
		if ((child->type != NODE_STRING && child->type != NODE_UNKNOWN) || !child->text)
			continue;
		const struct node *target =
			text_equal(child->key, "patch") ? node_get(node, "target") : NULL;
		bool is_manifest =
			target || (text_equal(child->key, "manifest") && text_equal(node->key, "resource"));
		if ((!is_manifest && !strstr(child->text, "kind")) || child->flags & NODE_ALIASED)
			continue;
		*lines = lines->count ? *lines : lines_of(arena, piece->text, piece->length);
		struct piece string = piece_within(piece);
		if (!read_block(arena, piece, *lines, child, &string)) {
			string.text = child->text;
			string.length = strlen(child->text);
			string.pin = child->at;
		}
		string.is_partial |= is_patch_text(child);
		size_t count = pieces->count;
		string.target = target;
		string.is_manifest = is_manifest;
		add_if_it_holds_object(arena, string, pieces);
		/* The piece now stands for the string, so that a fix to it changes nothing else. */
		if (pieces->count > count)
			((struct node *)child)->flags |= NODE_EMBEDS;
	}
}

bool is_record_key(const char *key)
{
	return text_among(key, "annotations status openAPIV3Schema");
}

bool starts_as_manifest(struct arena *arena, const struct piece *piece)
{
	static const char *const starts[] = {"apiVersion", "kind", "metadata", "spec", "items", "{"};
	line_list lines = lines_of(arena, piece->text, piece->length);
	EACH_AT(line, lines) {
		const char *at = skip_blanks(line->start, line->end);
		if (at == line->end || strchr("#%<$", *at) || text_starts(at, "---") ||
		    text_starts(at, "{{") || text_starts(at, "{%") || text_starts(at, "{#")) {
			if (text_starts(at, "$ "))
				return false;
			continue;
		}
		at += *at == '"' || *at == '\'';
		for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
			if (strncasecmp(at, starts[i], strlen(starts[i])) == 0)
				return true;
		return false;
	}
	return false;
}
