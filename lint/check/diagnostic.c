#include "lint/check/diagnostic.h"

#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "lint/files/inputs.h"
#include "rules/schema/rules.h"

/* In bytes, so that a line with its number and two ellipses fits a terminal. */
enum { EXCERPT_WIDTH = 84, MOST_BEFORE = 56 };

static const char *character_start(const char *at, const struct line *line)
{
	while (at > line->start && at < line->end && (*at & 0xC0) == 0x80)
		at--;
	return at;
}

static const char *piece(struct arena *arena, const char *start, const char *end)
{
	char *text = arena_strndup(arena, start, (size_t)(end - start));
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return printable(arena, text);
}

static const char *marked_end(line_list lines, const struct finding *finding, const char *at)
{
	const struct node *node = finding->node;
	const char *end = line_at(lines, finding->at.line)->end;
	if (node && node->key && node->key_at.line == finding->at.line &&
	    node->key_at.column == finding->at.column)
		return LESSER(at + strlen(node->key) + (at < end && strchr("\"'", *at) ? 2 : 0), end);
	if (node && node->end.line == finding->at.line)
		return GREATER(lines_locate(lines, node->end), at);
	return node && node->type == NODE_STRING ? end : at;
}

static void add_excerpt(struct arena *kept, struct arena *scratch, line_list lines,
                        const struct finding *finding, struct diagnostic *diagnostic)
{
	const struct line *line = line_at(lines, finding->at.line);
	const char *at = lines_locate(lines, finding->at), *start = line->start;
	if (line->end - start > EXCERPT_WIDTH && at - start > MOST_BEFORE)
		start = character_start(at - MOST_BEFORE, line);
	const char *end = character_start(start + LESSER(line->end - start, EXCERPT_WIDTH), line);
	const char *marked = character_start(LESSER(marked_end(lines, finding, at), end), line);
	diagnostic->before =
		arena_printf(kept, "%s%s", start > line->start ? "..." : "", piece(scratch, start, at));
	diagnostic->marked = arena_strdup(kept, piece(scratch, at, marked));
	diagnostic->after =
		arena_printf(kept, "%s%s", piece(scratch, marked, end), end < line->end ? "..." : "");
}

/* Past the key or the scalar; for anything else, the end of the line's text. */
static struct position end_of(line_list lines, const struct finding *finding, struct position start)
{
	const struct node *node = finding->node;
	if (node && !node->first && node->end.line > start.line && node->at.line == start.line &&
	    node->at.column == start.column)
		return node->end;
	const char *at = lines_locate(lines, start), *end = marked_end(lines, finding, at);
	for (end = end > at ? end : line_at(lines, start.line)->end; at < end; at++)
		start.column += (*at & 0xC0) != 0x80;
	return start;
}

/* As node_path, but from the object's kind and name, and with the names of a list's items. */
static const char *subject_of(struct arena *arena, const struct node *node)
{
	if (!node)
		return "";
	const struct node *name = node_find(node, "metadata.name");
	if (!node->parent || (!node->key && name && node_get(node, "kind")))
		return arena_printf(arena, "%s/%s", text_or(node_text(node, "kind"), ""),
		                    text_or(name ? name->text : NULL, ""));
	const char *above = subject_of(arena, node->parent);
	name = node_get(node, "name");
	return node->key ? arena_printf(arena, "%s.%s", above, node->key)
	                 : arena_printf(arena, "%s[%s]", above, text_or(name ? name->text : NULL, ""));
}

/* An alias or a second variant repeats a mistake that was written once. */
static bool repeats(const struct finding *finding, const struct finding *previous)
{
	if (!previous || finding->rule != previous->rule || finding->at.line != previous->at.line ||
	    finding->at.column != previous->at.column)
		return false;
	return finding->node != previous->node || text_equal(finding->message, previous->message);
}

/* A line that does not parse, in a file with a Secret, may be part of that Secret. */
static bool may_show_line(const struct manifest *manifest, const struct finding *finding)
{
	const char *end = manifest->text + manifest->length;
	return finding->at.line && manifest->length &&
	       (finding->node || (!find_text(manifest->text, end, ": Secret") &&
	                          !find_text(manifest->text, end, "\"Secret\"")));
}

static struct diagnostic describe(struct arena *kept, struct arena *scratch,
                                  const struct finding *finding)
{
	return (struct diagnostic){
		.rule = finding->rule,
		.severity = finding->severity,
		.stage = finding->stage,
		.at = {GREATER(finding->at.line, 1), GREATER(finding->at.column, 1)},
		.subject = arena_strdup(kept, subject_of(scratch, finding->node)),
		.path = arena_strdup(kept, node_path(scratch, finding->node)),
		.message = arena_strdup(kept, finding->message),
		.hint = arena_strdup(kept, text_or(finding->hint, "")),
	};
}

static void keep_skipped(struct arena *kept, const struct checked *checked, struct input *input)
{
	input->skipped.count = 0;
	EACH(entry, checked->skipped) {
		const struct origin *origin = origin_at(checked->origins, entry->at.line);
		PUSH(kept, input->skipped,
		     (struct skipped){origin ? arena_strdup(kept, origin->name) : input_name(input),
		                      entry->at.line - (origin ? origin->first - 1 : 0),
		                      arena_strdup(kept, entry->message)});
	}
}

static void place(struct arena *kept, struct tracer *tracer, const struct checked *checked,
                  const struct finding *finding, struct diagnostic *diagnostic)
{
	const struct origin *origin = origin_at(checked->origins, finding->at.line);
	if (!origin)
		return;
	trace_finding(tracer, origin, finding, diagnostic);
	diagnostic->file = arena_strdup(kept, origin->name);
	diagnostic->hint = arena_strdup(kept, diagnostic->hint);
}

void keep_diagnostics(struct arena *kept, struct arena *scratch, const struct checked *checked,
                      struct input *input)
{
	input->counts = checked->counts;
	input->diagnostics.count = 0;
	input->is_empty = input->is_named && is_plain_manifest(input) && !checked->counts.documents;
	keep_skipped(kept, checked, input);
	EACH_AT(origin, checked->origins)
		PUSH(kept, input->sources, arena_strdup(kept, origin->name));
	if (!checked->findings.count)
		return;
	line_list lines = lines_of(scratch, checked->manifest.text, checked->manifest.length);
	const struct finding *previous = NULL;
	struct tracer tracer = {.arena = scratch};
	for (size_t i = 0; i < checked->findings.count; i++) {
		const struct finding *finding = checked->findings.items[i];
		if (repeats(finding, previous))
			continue;
		previous = finding;
		struct diagnostic diagnostic = describe(kept, scratch, finding);
		diagnostic.finding = i;
		diagnostic.file = input_name(input);
		diagnostic.end = end_of(lines, finding, diagnostic.at);
		place(kept, &tracer, checked, finding, &diagnostic);
		if (input->diagnostics.count == MOST_FINDINGS) {
			diagnostic.rule = &rule_limit_exceeded;
			diagnostic.severity = rule_limit_exceeded.severity;
			diagnostic.stage = rule_limit_exceeded.stage;
			diagnostic.message =
				arena_printf(kept, "the findings after the first %d are left out", MOST_FINDINGS);
			diagnostic.hint = "mend those, or turn their rule off, then run lint again";
			PUSH(kept, input->diagnostics, diagnostic);
			break;
		}
		if (may_show_line(&checked->manifest, finding))
			add_excerpt(kept, scratch, lines, finding, &diagnostic);
		PUSH(kept, input->diagnostics, diagnostic);
	}
}
