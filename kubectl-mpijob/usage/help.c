#include "kubectl-mpijob/usage/help.h"

#include <ctype.h>

#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/objects/kind.h"

enum { INDENT = 2, SUMMARY_COLUMN = 12, DESCRIPTION_COLUMN = 36 };

static const char OVERVIEW_EXAMPLES[] = "# Check manifests before applying them, with no cluster\n"
										"kubectl mpijob lint jobs/\n"
										"# Why is this job not running?\n"
										"kubectl mpijob diagnose train -n ml\n"
										"# Who holds each queue's resources?\n"
										"kubectl mpijob explain queues\n";

const char *command_usage(struct arena *arena, const struct command *command)
{
	return arena_printf(arena, "kubectl mpijob %s %s%s[flags]", command->name, command->operands,
	                    *command->operands ? " " : "");
}

const char *command_sentence(struct arena *arena, const struct command *command)
{
	char *sentence = arena_printf(arena, "%s.", command->summary);
	*sentence = (char)toupper((unsigned char)*sentence);
	return sentence;
}

const char *option_synopsis(struct arena *arena, const struct option *option)
{
	return arena_printf(
		arena, "%s--%s%s%s", option->letter ? arena_printf(arena, "-%c, ", option->letter) : "",
		option->name, option->value_name ? " " : "", text_or(option->value_name, ""));
}

const char *option_description(struct arena *arena, const struct option *option)
{
	if (!option->choices)
		return option->help;
	string_list choices = text_split(arena, option->choices, " ");
	return arena_printf(arena, "%s (%s)", option->help,
	                    text_join(arena, choices, " or ", choices.count));
}

static void add_heading(struct page *page, const char *title)
{
	page_end_line(page);
	page_add(page, TONE_STRONG, "%s:", title);
	page_end_line(page);
}

static void add_row(struct page *page, size_t indent, const char *term, size_t column,
                    const char *description)
{
	page_pad(page, indent);
	page_add(page, TONE_PLAIN, "%s  ", term);
	if (page->column > column)
		page_end_line(page);
	page_pad(page, column);
	page_wrap(page, TONE_PLAIN, column, "%s", description);
	page_end_line(page);
}

const char *command_examples(struct arena *arena, const struct command *command)
{
	const char *text = command->examples, *mark = strstr(text, KINDS_COMMENT);
	if (!mark)
		return text;
	string_list words =
		text_split(arena, text_join(arena, subject_kind_words(arena), " or ", KIND_COUNT), " ");
	const char *done = arena_strndup(arena, text, (size_t)(mark - text)), *line = "# KIND is";
	EACH(word, words) {
		if (INDENT + strlen(line) + 1 + strlen(word) > PAGE_WIDTH) {
			done = arena_printf(arena, "%s%s\n", done, line);
			line = "#";
		}
		line = arena_printf(arena, "%s %s", line, word);
	}
	return arena_printf(arena, "%s%s\n%s", done, line, mark + strlen(KINDS_COMMENT));
}

void print_overview(void)
{
	struct page page = page_for(stdout);
	page_block(&page, TONE_PLAIN, 0, "kubectl mpijob: " PLUGIN_SUMMARY);
	add_heading(&page, "Examples");
	page_block(&page, TONE_PLAIN, INDENT, OVERVIEW_EXAMPLES);
	add_heading(&page, "Commands");
	for (const struct command *const *command = all_commands; *command; command++)
		add_row(&page, INDENT, (*command)->name, SUMMARY_COLUMN, (*command)->summary);
	add_heading(&page, "Usage");
	page_block(&page, TONE_PLAIN, INDENT,
	           "kubectl mpijob COMMAND [flags]\nkubectl mpijob COMMAND --help");
	page_print(&page, stdout);
}

void print_command_help(struct arena *arena, const struct command *command)
{
	struct page page = page_for(stdout);
	page_wrap(&page, TONE_PLAIN, 0, "%s", command_sentence(arena, command));
	page_end_line(&page);
	add_heading(&page, "Examples");
	page_block(&page, TONE_PLAIN, INDENT, command_examples(arena, command));
	add_heading(&page, "Usage");
	page_block(&page, TONE_PLAIN, INDENT, command_usage(arena, command));
	for (const struct option_group *group = command->option_groups; group->title; group++) {
		add_heading(&page, group->title);
		for (const struct option *option = group->options; option->name; option++)
			add_row(&page, INDENT + (option->letter ? 0 : sizeof("-x,")),
			        option_synopsis(arena, option), DESCRIPTION_COLUMN,
			        option_description(arena, option));
	}
	page_print(&page, stdout);
}
