#include <stdio.h>

#include "core/terminal.h"
#include "core/text.h"
#include "kubectl-mpijob/command.h"

static const struct command *const commands[] = {
	&lint_command,
	&diagnose_command,
	&explain_command,
	NULL,
};

static enum exit_status dispatch(struct arena *arena, string_list words, struct failure *failure)
{
	for (const struct command *const *command = commands; *command && words.count; command++) {
		if (!text_equal((*command)->name, words.items[0]))
			continue;
		struct arguments arguments = {0};
		string_list rest = {words.items + 1, words.count - 1, 0};
		if (!options_parse(arena, (*command)->option_groups, rest, &arguments, failure))
			return EXIT_TROUBLE;
		return (*command)->run(arena, &arguments, failure);
	}
	fail(failure, "no such command");
	return EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
	struct arena arena = {0};
	struct failure failure = {0};
	string_list words = {0};
	for (int i = 1; i < argc; i++)
		PUSH(&arena, words, argv[i]);
	enum exit_status status = dispatch(&arena, words, &failure);
	if (status == EXIT_TROUBLE)
		print_failure(&failure);
	arena_release(&arena);
	return (int)status;
}
