#include "core/base/text.h"
#include "kubectl-mpijob/usage/help.h"
#include "kubectl-mpijob/usage/manual.h"

static const struct option options[] = {
	{"output", 'o', "FORMAT", "man and markdown print the manual of every command",
     "text man markdown"},
	{0},
};
static const struct option_group groups[] = {{"Flags", options}, {0}};

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	const struct command *command = NULL;
	if (arguments->operands.count) {
		command = command_named(arguments->operands.items[0], failure);
		if (!command)
			return EXIT_TROUBLE;
	}
	const char *format = option_value(arguments, "output");
	if (text_equal(format, "man"))
		print_man_page(arena);
	else if (text_equal(format, "markdown"))
		print_markdown_manual(arena);
	else if (command)
		print_command_help(arena, command);
	else
		print_overview();
	return EXIT_FINE;
}

const struct command help_command = {
	.name = "help",
	.summary = "show a command's examples and flags",
	.operands = "[COMMAND]",
	.examples = "# The same as diagnose --help\n"
				"kubectl mpijob help diagnose\n"
				"# Read the man page without installing it\n"
				"kubectl mpijob help -o man | man -l -\n",
	.option_groups = groups,
	.run = run,
};
