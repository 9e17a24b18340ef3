#include "kubectl-mpijob/usage/manual.h"

#include <stdio.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cli/version.h"
#include "kubectl-mpijob/usage/help.h"

struct entry {
	const char *term, *meaning;
};

static const struct entry exit_statuses[] = {
	{"0", "lint found no error; each job is running, has finished or is about to start"},
	{"1", "lint found an error (with --strict, a warning); a job is waiting, blocked or failed; "
          "with -A and a change, a job is worse off"},
	{"2", "the command could not do its work: bad usage, an unreadable file, no cluster"},
	{"3", "diagnose or explain could not tell, because an input could not be read or modelled"},
	{0},
};

static const struct entry variables[] = {
	{"KUBECONFIG", "kubeconfig files to merge, separated by colons; otherwise ~/.kube/config"},
	{"KUBERC", "the file that says which credential plugins may run; otherwise ~/.kube/kuberc"},
	{"HTTPS_PROXY, HTTP_PROXY, NO_PROXY", "the proxy for a cluster that has no proxy-url"},
	{"NO_COLOR", "any value turns colour off; it is on only for a terminal"},
	{0},
};

static const char FLAG_SYNTAX[] =
	"Flags are read as kubectl reads them: -n ml, -nml, -n=ml and --namespace=ml are the same,\n"
	"and may stand before or after a name. Every command takes -h and --help.";

/* A markup language. `table` is given the titles of its two columns. */
struct markup {
	void (*heading)(const char *title);
	void (*paragraph)(const char *text);
	void (*code)(const char *text);
	void (*table)(const char *terms, const char *meanings);
	void (*row)(const char *term, const char *meaning);
};

static void put_roff_line(const char *text)
{
	fputs("\\&", stdout);
	for (; *text; text++) {
		if (*text == '\\')
			fputs("\\e", stdout);
		else if (*text == '-')
			fputs("\\-", stdout);
		else if (*text == '\'')
			fputs("\\(aq", stdout);
		else if (*text != '\n')
			putchar(*text);
		else if (text[1])
			fputs("\n\\&", stdout);
	}
	putchar('\n');
}

static void roff_heading(const char *title)
{
	printf(".SH \"%s\"\n", title);
}

static void roff_paragraph(const char *text)
{
	puts(".PP");
	put_roff_line(text);
}

static void roff_code(const char *text)
{
	puts(".PP\n.RS 4\n.nf");
	put_roff_line(text);
	puts(".fi\n.RE");
}

static void roff_table(const char *terms, const char *meanings)
{
	(void)meanings;
	printf(".SS \"%s\"\n", terms);
}

static void roff_row(const char *term, const char *meaning)
{
	puts(".TP\n.B");
	put_roff_line(term);
	put_roff_line(meaning);
}

static void markdown_heading(const char *title)
{
	printf("\n## %s\n", title);
}

static void markdown_paragraph(const char *text)
{
	printf("\n%s\n", text);
}

static void markdown_code(const char *text)
{
	printf("\n```sh\n%s%s```\n", text, text_ends(text, "\n") ? "" : "\n");
}

static void markdown_table(const char *terms, const char *meanings)
{
	printf("\n| %s | %s |\n|---|---|\n", terms, meanings);
}

static void put_markdown_cell(const char *text)
{
	for (; *text; text++)
		printf("%s%c", *text == '|' ? "\\" : "", *text);
}

static void markdown_row(const char *term, const char *meaning)
{
	fputs("| `", stdout);
	put_markdown_cell(term);
	fputs("` | ", stdout);
	put_markdown_cell(meaning);
	puts(" |");
}

/* The command that lists these flags first. */
static const struct command *first_user(const struct option *options)
{
	for (const struct command *const *command = all_commands; *command; command++)
		for (const struct option_group *group = (*command)->option_groups; group->title; group++)
			if (group->options == options)
				return *command;
	return NULL;
}

static void print_command(struct arena *arena, const struct markup *markup,
                          const struct command *command)
{
	markup->heading(command->name);
	markup->paragraph(command_sentence(arena, command));
	markup->code(command_usage(arena, command));
	markup->code(command_examples(arena, command));
	for (const struct option_group *group = command->option_groups; group->title; group++) {
		const struct command *first = first_user(group->options);
		if (first != command) {
			markup->paragraph(arena_printf(arena, "%s: as for %s.", group->title, first->name));
			continue;
		}
		markup->table(group->title, "Meaning");
		for (const struct option *option = group->options; option->name; option++)
			markup->row(option_synopsis(arena, option), option_description(arena, option));
	}
}

static void print_entries(const struct markup *markup, const char *title, const char *terms,
                          const struct entry *entries)
{
	markup->heading(title);
	markup->table(terms, "Meaning");
	for (; entries->term; entries++)
		markup->row(entries->term, entries->meaning);
}

static void print_body(struct arena *arena, const struct markup *markup)
{
	markup->paragraph(FLAG_SYNTAX);
	for (const struct command *const *command = all_commands; *command; command++)
		print_command(arena, markup, *command);
	print_entries(markup, "Exit status", "Status", exit_statuses);
	print_entries(markup, "Environment", "Variable", variables);
}

void print_man_page(struct arena *arena)
{
	static const struct markup roff = {roff_heading, roff_paragraph, roff_code, roff_table,
	                                   roff_row};
	puts(".TH KUBECTL-MPIJOB 1 \"\" \"kubectl-mpijob " PLUGIN_VERSION "\" \"User Commands\"\n"
	     ".nh\n.ad l\n.SH NAME\nkubectl-mpijob \\- " PLUGIN_SUMMARY "\n"
	     ".SH SYNOPSIS\n.B kubectl mpijob\n.I COMMAND\n[flags]\n"
	     ".SH DESCRIPTION");
	print_body(arena, &roff);
	puts(".SH \"SEE ALSO\"\n.BR kubectl (1)");
}

void print_markdown_manual(struct arena *arena)
{
	static const struct markup markdown = {markdown_heading, markdown_paragraph, markdown_code,
	                                       markdown_table, markdown_row};
	puts("<!-- Written by `kubectl mpijob help -o markdown`; `make refresh` renews it. -->\n"
	     "# Commands");
	print_body(arena, &markdown);
}
