/* Our own JSON, and SARIF 2.1.0. Both put each finding on a line of its own. */

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "lint/report/report.h"

typedef struct node *finding_writer(struct arena *arena, const struct diagnostic *diagnostic);

static struct node *add_list(struct arena *arena, struct node *parent, const char *key)
{
	return node_add(parent, key, node_new(arena, NODE_LIST));
}

static void add_number(struct arena *arena, struct node *parent, const char *key, size_t number)
{
	node_add(parent, key, node_new_integer(arena, (int64_t)number));
}

static void print_findings(const struct lint_result *result, finding_writer *write)
{
	struct arena scratch = {0};
	const char *separator = "\n";
	putchar('[');
	EACH_AT(input, result->inputs) {
		EACH_AT(diagnostic, input->diagnostics) {
			printf("%s%s", separator, json_text(&scratch, write(&scratch, diagnostic)));
			separator = ",\n";
			arena_reset(&scratch);
		}
	}
	fputs(*separator == ',' ? "\n]" : "]", stdout);
	arena_release(&scratch);
}

static struct node *json_finding(struct arena *arena, const struct diagnostic *diagnostic)
{
	struct node *item = node_new(arena, NODE_MAP);
	node_add_text(arena, item, "file", diagnostic->file);
	add_number(arena, item, "line", (size_t)diagnostic->at.line);
	add_number(arena, item, "column", (size_t)diagnostic->at.column);
	add_number(arena, item, "endLine", (size_t)diagnostic->end.line);
	add_number(arena, item, "endColumn", (size_t)diagnostic->end.column);
	node_add_text(arena, item, "severity", severity_name(diagnostic->severity));
	node_add_text(arena, item, "rule", diagnostic->rule->id);
	node_add_text(arena, item, "stage", lint_stage_name(diagnostic->stage));
	node_add_text(arena, item, "path", diagnostic->path);
	node_add_text(arena, item, "message", diagnostic->message);
	node_add_text(arena, item, "hint", diagnostic->hint);
	node_add(item, "fixable", node_new_boolean(arena, diagnostic->fixable));
	return item;
}

static struct node *json_summary(struct arena *arena, const struct lint_result *result)
{
	struct node *summary = node_new(arena, NODE_MAP);
	add_number(arena, summary, "files", result->files);
	add_number(arena, summary, "objects", result->counts.objects);
	add_number(arena, summary, "partlyChecked", result->counts.partly_checked);
	add_number(arena, summary, "errors", result->by_severity[SEVERITY_ERROR]);
	add_number(arena, summary, "warnings", result->by_severity[SEVERITY_WARNING]);
	add_number(arena, summary, "notes", result->by_severity[SEVERITY_NOTE]);
	add_number(arena, summary, "fixed", result->fixes);
	add_number(arena, summary, "ignored", result->counts.ignored);
	add_number(arena, summary, "baselined", result->baselined);
	add_number(arena, summary, "otherDocuments", result->counts.other_documents);
	add_number(arena, summary, "templates", result->counts.templates);
	add_number(arena, summary, "patches", result->counts.patches);
	add_number(arena, summary, "excluded", result->excluded);
	struct node *caveats = add_list(arena, summary, "caveats");
	EACH(note, result->notes)
		node_add_text(arena, caveats, NULL, note);
	EACH_AT(input, result->inputs)
		if (input->trouble)
			node_add_text(arena, caveats, NULL, input->trouble->message);
	return summary;
}

static void print_skipped(struct arena *arena, const struct lint_result *result)
{
	const char *separator = "\n";
	EACH_AT(input, result->inputs) {
		EACH_AT(skipped, input->skipped) {
			struct node *item = node_new(arena, NODE_MAP);
			node_add_text(arena, item, "file", skipped->file);
			add_number(arena, item, "line", (size_t)skipped->line);
			node_add_text(arena, item, "reason", skipped->reason);
			printf("%s%s", separator, json_text(arena, item));
			separator = ",\n";
		}
	}
	fputs(result->skipped ? "\n" : "", stdout);
}

void report_json(const struct lint_result *result)
{
	struct arena scratch = {0};
	fputs("{\"findings\":", stdout);
	print_findings(result, json_finding);
	fputs(",\n\"skipped\":[", stdout);
	print_skipped(&scratch, result);
	printf("],\n\"summary\":%s}\n", json_text(&scratch, json_summary(&scratch, result)));
	arena_release(&scratch);
}

static const char *file_uri(struct arena *arena, const char *path)
{
	struct buffer uri = {0};
	buffer_add_text(&uri, *path == '/' ? "file://" : "");
	for (path += text_starts(path, "./") ? 2 : 0; *path; path++) {
		if (isalnum((unsigned char)*path) || strchr("/-._~", *path))
			buffer_add_char(&uri, *path);
		else
			buffer_printf(&uri, "%%%02X", (unsigned char)*path);
	}
	return buffer_finish(&uri, arena);
}

/* SARIF reads {0} as a placeholder and [text](target) as a link. */
static const char *sarif_text(struct arena *arena, const char *text)
{
	struct buffer plain = {0};
	bool has_link = text_contains(text, "](");
	for (; *text; text++) {
		if (*text == '{' || *text == '}')
			buffer_add_char(&plain, *text);
		else if (has_link && strchr("[]\\", *text))
			buffer_add_char(&plain, '\\');
		buffer_add_char(&plain, *text);
	}
	return buffer_finish(&plain, arena);
}

static void add_message(struct arena *arena, struct node *parent, const char *key, const char *text)
{
	node_add_text(arena, node_add_map(arena, parent, key), "text", sarif_text(arena, text));
}

/* Returns its region. */
static struct node *add_location(struct arena *arena, struct node *item, const char *file, int line)
{
	struct node *location = node_add_map(arena, add_list(arena, item, "locations"), NULL);
	struct node *physical = node_add_map(arena, location, "physicalLocation");
	node_add_text(arena, node_add_map(arena, physical, "artifactLocation"), "uri",
	              file_uri(arena, file));
	struct node *region = node_add_map(arena, physical, "region");
	add_number(arena, region, "startLine", (size_t)line);
	return region;
}

static struct node *sarif_result(struct arena *arena, const struct diagnostic *diagnostic)
{
	struct node *item = node_new(arena, NODE_MAP);
	node_add_text(arena, item, "ruleId", diagnostic->rule->id);
	node_add_text(arena, item, "level", severity_name(diagnostic->severity));
	add_message(arena, item, "message",
	            arena_printf(arena, "%s\nhint: %s", diagnostic->message, diagnostic->hint));
	struct node *region = add_location(arena, item, diagnostic->file, diagnostic->at.line);
	add_number(arena, region, "startColumn", (size_t)diagnostic->at.column);
	add_number(arena, region, "endLine", (size_t)diagnostic->end.line);
	add_number(arena, region, "endColumn", (size_t)diagnostic->end.column);
	node_add_text(arena, node_add_map(arena, item, "properties"), "stage",
	              lint_stage_name(diagnostic->stage));
	return item;
}

static void add_sarif_rule(struct arena *arena, struct node *rules, const struct rule *rule)
{
	struct node *item = node_add_map(arena, rules, NULL);
	node_add_text(arena, item, "id", rule->id);
	add_message(arena, item, "shortDescription", rule->summary);
	add_message(arena, item, "fullDescription", rule->why);
	add_message(
		arena, item, "help",
		arena_printf(arena, "%s\n\nWrong:\n%s\nRight:\n%s", rule->why, rule->bad, rule->good));
	node_add_text(arena, node_add_map(arena, item, "defaultConfiguration"), "level",
	              severity_name(rule->severity));
}

/* With the rules that the results name. */
static struct node *sarif_tool(struct arena *arena, const struct lint_result *result,
                               const char *tool_version)
{
	struct node *tool = node_new(arena, NODE_MAP), *driver = node_add_map(arena, tool, "driver");
	node_add_text(arena, driver, "name", "kubectl-mpijob");
	node_add_text(arena, driver, "version", tool_version);
	struct node *rules = add_list(arena, driver, "rules");
	struct map listed = {0};
	EACH_AT(input, result->inputs) {
		EACH_AT(diagnostic, input->diagnostics) {
			if (!map_get(&listed, diagnostic->rule->id))
				add_sarif_rule(arena, rules, diagnostic->rule);
			map_put(arena, &listed, diagnostic->rule->id, diagnostic->rule);
		}
	}
	return tool;
}

static struct node *add_notification(struct arena *arena, struct node *list, const char *level,
                                     const char *text)
{
	struct node *item = node_add_map(arena, list, NULL);
	node_add_text(arena, item, "level", level);
	add_message(arena, item, "message", text);
	return item;
}

static struct node *sarif_invocation(struct arena *arena, const struct lint_result *result)
{
	struct node *invocation = node_new(arena, NODE_MAP);
	struct node *notifications = add_list(arena, invocation, "toolExecutionNotifications");
	EACH_AT(input, result->inputs)
		if (input->trouble)
			add_notification(arena, notifications, "error", input->trouble->message);
	node_add(invocation, "executionSuccessful", node_new_boolean(arena, !notifications->count));
	EACH_AT(input, result->inputs)
		EACH_AT(skipped, input->skipped)
			add_location(arena, add_notification(arena, notifications, "warning", skipped->reason),
			             skipped->file, skipped->line);
	EACH(note, result->notes)
		add_notification(arena, notifications, "note", note);
	return invocation;
}

void report_sarif(const struct lint_result *result, const char *tool_version)
{
	struct arena scratch = {0};
	printf("{\"$schema\":\"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
	       "sarif-schema-2.1.0.json\",\n\"version\":\"2.1.0\",\"runs\":[{\"tool\":%s,\n"
	       "\"invocations\":[%s],\n\"columnKind\":\"unicodeCodePoints\",\"results\":",
	       json_text(&scratch, sarif_tool(&scratch, result, tool_version)),
	       json_text(&scratch, sarif_invocation(&scratch, result)));
	print_findings(result, sarif_result);
	puts("}]}");
	arena_release(&scratch);
}
