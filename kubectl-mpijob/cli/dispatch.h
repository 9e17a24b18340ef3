#ifndef PLUGIN_CLI_DISPATCH_H
#define PLUGIN_CLI_DISPATCH_H

/* From the words of a command line to a command and its arguments. */

#include "kubectl-mpijob/cli/command.h"

/* Ends in NULL. */
extern const struct command *const all_commands[];

const struct command *command_named(const char *name, struct failure *failure);
/* Finds the command, which flags may precede, and parses the other words for it. */
const struct command *command_parse(struct arena *arena, string_list words,
                                    struct arguments *arguments, struct failure *failure);
/* The command's own groups, and --help. */
const struct option_group *command_option_groups(struct arena *arena,
                                                 const struct command *command);

#endif
