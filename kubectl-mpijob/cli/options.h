#ifndef PLUGIN_CLI_OPTIONS_H
#define PLUGIN_CLI_OPTIONS_H

/* Flags, parsed as kubectl parses them. One table feeds the parser, --help and completion. */

#include "core/base/failure.h"
#include "core/base/list.h"

struct option {
	const char *name;       /* without dashes; NULL ends a table */
	char letter;            /* or 0 */
	const char *value_name; /* such as "FILE"; NULL for a switch */
	const char *help;
	const char *choices; /* space-separated, if only these values are allowed */
};

struct option_group {
	const char *title; /* NULL ends a list of groups */
	const struct option *options;
};

struct given_option {
	const struct option *option;
	const char *value; /* "true" or "false" for a switch */
};

struct arguments {
	LIST(struct given_option) given;
	string_list operands;
	const struct option *wanting_value; /* after a failure: the words ended with this flag */
};

bool options_parse(struct arena *arena, const struct option_group *groups, string_list words,
                   struct arguments *arguments, struct failure *failure);
/* The last value given, or NULL. */
const char *option_value(const struct arguments *arguments, const char *name);
string_list option_values(struct arena *arena, const struct arguments *arguments, const char *name);
bool option_is_on(const struct arguments *arguments, const char *name);

#endif
