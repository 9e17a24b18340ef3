#ifndef PLUGIN_CLUSTER_AUTH_PROCESS_H
#define PLUGIN_CLUSTER_AUTH_PROCESS_H

/* Runs a program, with no shell, for what it prints. Its standard error is ours. */

#include <stdbool.h>

#include "core/base/list.h"

struct process {
	string_list words;     /* the program's path, then its arguments */
	string_list variables; /* NAME=VALUE, on top of our own; the last of a name wins */
	bool shares_input;
	double time_limit;   /* seconds */
	size_t output_limit; /* bytes, in whole MiB */
};

/* The program that a shell would run for the command, or NULL. */
const char *process_find(struct arena *arena, const char *command);
/* The output of a run that succeeded; else NULL, and a `problem` such as "exited with status 1". */
const char *process_run(struct arena *arena, const struct process *process, const char **problem);

#endif
