#include "lint/check/template.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "lint/files/lines.h"

/* What these hold is for a shell or another program to read. */
static const char free_text_keys[] = "command args value annotations data stringData";

/* $(NAME) is not one: Kubernetes expands that itself. */
static bool is_placeholder(const char *at, const char *end)
{
	if (end - at < 2)
		return false;
	if (*at == '$')
		return at[1] == '{' || isalpha((unsigned char)at[1]) || at[1] == '_';
	return (*at == '{' && (at[1] == '{' || at[1] == '%' || at[1] == '#')) ||
	       (*at == '<' && at[1] == '%');
}

static bool holds_placeholder(const char *at, const char *end)
{
	for (; at < end; at++)
		if (is_placeholder(at, end))
			return true;
	return false;
}

static bool opens_free_text(struct arena *arena, const char *start, const char *end)
{
	const char *colon = find_text(start, end, ":");
	const char *value = skip_blanks(colon ? colon + 1 : start, end);
	if (value < end && (*value == '|' || *value == '>'))
		return true;
	return colon &&
	       text_among(arena_strndup(arena, start, (size_t)(colon - start)), free_text_keys);
}

static const char *before_comment(const char *start, const char *end)
{
	const char *comment = start < end && *start == '#' ? start : find_text(start, end, " #");
	return comment ? comment : end;
}

static bool has_helm_action(const char *start, const char *end)
{
	const char *action = find_text(start, end, "{{");
	return action && (action == start || find_text(action, end, ".Values") ||
	                  find_text(action, end, ".Release"));
}

bool fault_comes_from_template(struct arena *arena, const struct manifest *manifest)
{
	line_list lines = lines_of(arena, manifest->text, manifest->length);
	const struct line *faulty = line_at(lines, manifest->notes.fault.at.line);
	ptrdiff_t free_indent = -1; /* of the key whose free text the line is in */
	EACH_AT(line, lines) {
		const char *start = skip_blanks(line->start, line->end);
		const char *end = before_comment(start, line->end);
		if (start == end)
			continue;
		ptrdiff_t indent = start - line->start;
		bool is_free =
			free_indent >= 0 && (indent > free_indent || (indent == free_indent && *start == '-'));
		if (!is_free) {
			while (end - start > 1 && *start == '-' && start[1] == ' ')
				start = skip_blanks(start + 1, end);
			is_free = opens_free_text(arena, start, end);
			free_indent = is_free ? start - line->start : -1;
		}
		if (has_helm_action(start, end) ||
		    ((!is_free || line == faulty) && holds_placeholder(start, end)))
			return true;
	}
	return false;
}

static bool text_holds_placeholder(const char *text)
{
	return text && holds_placeholder(text, text + strlen(text));
}

bool finding_comes_from_template(const struct finding *finding)
{
	const struct node *node = finding->node;
	const char *text = text_or(node_string(node), "");
	if (node && text_holds_placeholder(node->key))
		return true;
	if (finding->stage == AT_APPLY && is_placeholder(text, text + strlen(text)))
		return true;
	for (; node; node = node->parent)
		if (text_among(node->key, free_text_keys))
			return false;
	return text_holds_placeholder(text);
}

bool has_template_comments(const struct manifest *manifest)
{
	return find_text(manifest->text, manifest->text + manifest->length, "#@ ");
}
