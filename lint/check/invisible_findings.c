#include "lint/check/invisible_findings.h"

#include <string.h>

#include "core/base/invisible.h"
#include "core/base/text.h"
#include "core/document/pasted.h"
#include "core/document/yaml_syntax.h"
#include "lint/check/ignore.h"
#include "rules/schema/rules.h"

struct scan {
	struct review *review;
	line_list lines;
	struct map explained; /* the nodes whose findings name the character */
};

static struct finding *report_character(struct review *review, const struct node *node,
                                        const char *found, bool in_key)
{
	struct finding *finding = (in_key ? report_key : report)(
		review, &rule_invisible_character, node, "YAML takes %s for part of this %s",
		invisible_name(review->arena, found), in_key ? "key" : "value");
	hint(review, "%s", invisible_advice(found));
	return finding;
}

bool report_invisible_structure(struct review *review, bool is_known)
{
	const struct node *root = review->root, *culprit = NULL;
	if (is_known ? !node_is_sound(root)
	             : !node_text(root, "kind") || !node_text(root, "apiVersion"))
		culprit = invisible_indent(root);
	bool in_key = culprit;
	EACH_CHILD(member, is_known || in_key ? NULL : root)
		if (text_among(member->key, "apiVersion kind") && invisible_in(node_string(member)))
			culprit = member;
	if (!culprit)
		return false;
	review->findings.count = 0;
	report_character(review, culprit, invisible_in(in_key ? culprit->key : culprit->text), in_key);
	return true;
}

/* In a script's comment or quoted text it does no harm. */
static bool is_inert(const char *start, const char *found)
{
	char quote = '\0';
	for (const char *at = start; at < found; at++) {
		if (!quote && *at == '#' && (at == start || at[-1] == ' '))
			return true;
		if (*at == quote)
			quote = '\0';
		else if (!quote && (*at == '"' || *at == '\''))
			quote = *at;
	}
	return quote;
}

static const char *find_in_script(const char *script)
{
	for (const char *line = script, *end; *line; line = end + (*end != '\0')) {
		end = line + strcspn(line, "\n");
		const char *found = invisible_find(line, end);
		if (found && !is_inert(line, found))
			return found;
	}
	return NULL;
}

/* Other text with spaces in it is prose, where they may be meant. */
static const char *find_in_value(const struct node *node)
{
	const char *text = node_string(node), *found = invisible_in(text);
	if (!found || !strpbrk(text, " \n"))
		return found;
	bool is_script = !node->key && node->parent && text_among(node->parent->key, "command args");
	return is_script ? find_in_script(text) : NULL;
}

/* Where the character is in the file, or line 0 if it was written as an escape. */
static struct position place_of(const struct scan *scan, const struct node *node, const char *found,
                                bool in_key)
{
	struct position start = in_key ? node->key_at : node->at;
	if (!in_key && node->flags & NODE_BLOCK_SCALAR) {
		int line = position_after(start, node->text, (size_t)(found - node->text)).line + 1;
		start = (struct position){LESSER(line, node->end.line), 1};
	}
	const char *from = lines_locate(scan->lines, start);
	const char *to =
		in_key ? line_at(scan->lines, start.line)->end : lines_locate(scan->lines, node->end);
	const char *written = invisible_find(from, to);
	return written ? position_after(start, from, (size_t)(written - from)) : (struct position){0};
}

static void scan_node(struct scan *scan, const struct node *node)
{
	const char *in_key = invisible_in(node->key), *found = in_key ? in_key : find_in_value(node);
	struct position at = found ? place_of(scan, node, found, in_key) : (struct position){0};
	if (at.line && !map_get_at(&scan->explained, node)) {
		struct finding *finding = report_character(scan->review, node, found, in_key);
		finding->severity = SEVERITY_WARNING;
		finding->at = at;
	}
	EACH_CHILD(child, node)
		if (scan->review->findings.count <= MOST_FINDINGS)
			scan_node(scan, child);
}

void report_invisible_text(struct review *review, line_list lines)
{
	struct scan scan = {.review = review, .lines = lines};
	EACH(finding, review->findings) {
		const struct node *node = finding->node;
		const char *found = text_or(invisible_in(node->key), find_in_value(node));
		if (!found || finding->severity == SEVERITY_NOTE ||
		    strchr(text_or(node_string(node), ""), ' '))
			continue;
		finding->message = arena_printf(review->arena, "%s: it holds %s", finding->message,
		                                invisible_name(review->arena, found));
		finding->hint = invisible_advice(found);
		map_put_at(review->arena, &scan.explained, node, node);
	}
	scan_node(&scan, review->root);
}
