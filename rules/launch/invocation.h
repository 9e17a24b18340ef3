#ifndef RULES_LAUNCH_INVOCATION_H
#define RULES_LAUNCH_INVOCATION_H

/* Which launcher a command runs, and the options of those that are written in Python. */

#include "rules/launch/mpirun.h"

enum launcher {
	LAUNCHER_NONE,
	LAUNCHER_MPIRUN,
	LAUNCHER_TORCHRUN,
	LAUNCHER_DEEPSPEED,
	LAUNCHER_OTHER, /* one whose options are not read */
};

struct given_option {
	const char *name;  /* in full, with underscores and no leading dashes */
	struct word value; /* for a switch, the option itself */
};

struct invocation {
	enum launcher launcher;
	const char *name;
	const struct word *command;
	LIST(struct given_option) options;
	/* What it starts. NULL if an unknown option or a variable ended the reading before that. */
	const struct word *program;
	const struct mpirun *mpirun; /* if it is one, and understood in full */
};

/* Its pointers point into the words. */
struct invocation invocation_read(struct arena *arena, word_list words);
/* The last value of the option, or NULL. */
const struct word *invocation_option(const struct invocation *invocation, const char *name);

#endif
