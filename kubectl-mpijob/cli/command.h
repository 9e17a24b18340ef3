#ifndef PLUGIN_CLI_COMMAND_H
#define PLUGIN_CLI_COMMAND_H

/* A subcommand describes itself, and dispatch.c lists them. */

#include "core/base/release.h"
#include "kubectl-mpijob/cli/options.h"

enum exit_status {
	EXIT_FINE,
	EXIT_PROBLEM, /* the answer is bad news */
	EXIT_TROUBLE, /* the command could not do its work */
	EXIT_UNKNOWN,
};

/* In `examples`, stands for a comment that lists the kinds which can be diagnosed. */
#define KINDS_COMMENT "# KIND\n"

struct command {
	const char *name;
	const char *summary;
	const char *operands; /* for the usage line */
	const char *examples; /* lines of "# comment" and "kubectl mpijob ..." */
	const struct option_group *option_groups;
	/* Fills the failure when, and only when, it returns EXIT_TROUBLE. */
	enum exit_status (*run)(struct arena *arena, const struct arguments *arguments,
	                        struct failure *failure);
};

extern const struct command lint_command, diagnose_command, explain_command, convert_command,
	version_command, help_command;

#define RELEASE_OPTION \
	{ \
		"release", 0, "NAME=VERSION", \
			"judge by this release of mpi-operator, training-operator, trainer, jobset, volcano " \
			"or kueue; " \
			"repeatable", \
			NULL \
	}

/* Applies each --release on top of `releases`. */
bool read_release_flags(struct arena *arena, const struct arguments *arguments,
                        struct releases *releases, struct failure *failure);
bool wants_json(const struct arguments *arguments);

#endif
