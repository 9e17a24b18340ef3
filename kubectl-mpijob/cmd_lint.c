#include "kubectl-mpijob/command.h"

static const struct option_group groups[] = {{0}};

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	(void)arena;
	(void)arguments;
	fail(failure, "lint is not written yet");
	return EXIT_TROUBLE;
}

const struct command lint_command = {"lint", "", "", "", groups, run};
