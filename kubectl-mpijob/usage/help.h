#ifndef PLUGIN_USAGE_HELP_H
#define PLUGIN_USAGE_HELP_H

/* --help, and the wording that it shares with the manual. */

#include "kubectl-mpijob/cli/dispatch.h"

#define PLUGIN_SUMMARY \
	"find out why an MPI job on Kubernetes will not start, and what will start it"

void print_overview(void);
void print_command_help(struct arena *arena, const struct command *command);

/* "kubectl mpijob lint [FILE|DIR|-]... [flags]" */
const char *command_usage(struct arena *arena, const struct command *command);
const char *command_examples(struct arena *arena, const struct command *command);
/* The summary as a sentence. */
const char *command_sentence(struct arena *arena, const struct command *command);
/* "-o, --output FORMAT" */
const char *option_synopsis(struct arena *arena, const struct option *option);
/* The help, with the allowed values. */
const char *option_description(struct arena *arena, const struct option *option);

#endif
