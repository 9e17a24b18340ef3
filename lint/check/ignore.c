#include "lint/check/ignore.h"

#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "lint/files/config.h"
#include "lint/files/lines.h"
#include "rules/catalog/catalog.h"
#include "rules/schema/rules.h"

enum { WHOLE_FILE = 0 };

struct ignores {
	struct arena *arena;
	finding_list *findings;
	struct map rules;  /* by id */
	struct map hidden; /* keyed by "LINE ID"; the id is empty for every rule */
};

struct finding *add_file_finding(struct arena *arena, finding_list *findings,
                                 const struct rule *rule, struct position at, const char *message,
                                 const char *advice)
{
	struct finding *finding = NEW(arena, struct finding);
	*finding = (struct finding){.rule = rule,
	                            .severity = rule->severity,
	                            .stage = rule->stage,
	                            .at = at,
	                            .message = message,
	                            .hint = advice};
	PUSH(arena, *findings, finding);
	return finding;
}

static const char *hidden_key(struct arena *arena, int line, const char *id)
{
	return arena_printf(arena, "%d %s", line, id);
}

static void report_unknown_id(struct ignores *ignores, struct position at, const char *id)
{
	const char *meant = rule_id_like(id);
	add_file_finding(ignores->arena, ignores->findings, &rule_unknown_ignore, at,
	                 arena_printf(ignores->arena, "no rule is named \"%.80s\"", id),
	                 meant ? arena_printf(ignores->arena, "did you mean \"%s\"?", meant)
	                       : "use an id from the brackets of a finding, and put a reason after --");
}

/* What follows "# mpijob:" on the line, or NULL. */
static const char *find_directive(const struct line *line, const char **comment)
{
	for (const char *at = line->start; (at = find_text(at, line->end, "#")); at++) {
		const char *word = skip_blanks(at + 1, line->end);
		if (find_text(word, LESSER(word + strlen("mpijob:"), line->end), "mpijob:")) {
			*comment = at;
			return word + strlen("mpijob:");
		}
	}
	return NULL;
}

/* A comment on a line of its own is about `next`, the next line that is not one. */
static void read_comment(struct ignores *ignores, const struct line *line, int number, int next)
{
	const char *comment, *rest = find_directive(line, &comment);
	if (!rest)
		return;
	struct arena *arena = ignores->arena;
	string_list words =
		text_split(arena, arena_strndup(arena, rest, (size_t)(line->end - rest)), " \t,");
	if (!words.count || !text_among(words.items[0], "ignore ignore-file"))
		return;
	int target = skip_blanks(line->start, line->end) == comment ? next : number;
	target = text_equal(words.items[0], "ignore-file") ? WHOLE_FILE : target;
	const char *before = arena_strndup(arena, line->start, (size_t)(comment - line->start));
	size_t at = 1;
	for (; at < words.count && !strchr("-#", *words.items[at]); at++) {
		if (!map_get(&ignores->rules, words.items[at]))
			report_unknown_id(ignores, (struct position){number, (int)utf8_length(before) + 1},
			                  words.items[at]);
		map_put(arena, &ignores->hidden, hidden_key(arena, target, words.items[at]), line);
	}
	if (at == 1)
		map_put(arena, &ignores->hidden, hidden_key(arena, target, ""), line);
}

static bool hides(struct ignores *ignores, int line, const struct rule *rule)
{
	return map_get(&ignores->hidden, hidden_key(ignores->arena, line, rule->id)) ||
	       map_get(&ignores->hidden, hidden_key(ignores->arena, line, ""));
}

/* A comment about a key, or about an item's first line, covers everything under it. */
static bool is_hidden(struct ignores *ignores, const struct finding *finding)
{
	for (const struct node *node = finding->node; node; node = node->parent)
		if (hides(ignores, node->key ? node->key_at.line : node->at.line, finding->rule))
			return true;
	return hides(ignores, finding->at.line, finding->rule) ||
	       hides(ignores, WHOLE_FILE, finding->rule);
}

size_t apply_ignores(struct arena *arena, const struct manifest *manifest, finding_list *findings)
{
	const char *end = manifest->text + manifest->length,
			   *comment = find_text(manifest->text, end, "#");
	if (!comment || !find_text(comment, end, "mpijob:"))
		return 0;
	struct ignores ignores = {.arena = arena, .findings = findings};
	rule_list rules = catalog_rules(arena);
	EACH(rule, rules)
		map_put(arena, &ignores.rules, rule->id, rule);
	line_list lines = lines_of(arena, manifest->text, manifest->length);
	for (int number = (int)lines.count, next = number; number > 0; number--) {
		const struct line *line = line_at(lines, number);
		const char *start = skip_blanks(line->start, line->end);
		read_comment(&ignores, line, number, next);
		if (start < line->end && *start != '#')
			next = number;
	}
	size_t kept = 0, total = findings->count;
	EACH(finding, *findings)
		if (!is_hidden(&ignores, finding))
			findings->items[kept++] = finding;
	findings->count = kept;
	return total - kept;
}
