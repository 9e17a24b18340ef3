#ifndef RULES_LAUNCH_WORDS_H
#define RULES_LAUNCH_WORDS_H

/* The command that a container runs, as far as its manifest tells. */

#include "core/document/node.h"

struct word {
	const char *text;
	const struct node *node; /* the item of `command` or `args` that holds it */
	bool is_variable;        /* part of it is expanded when the container starts */
	bool is_quoted;          /* part of it stands in a shell's quotation marks */
};

typedef LIST(struct word) word_list;

struct command_line {
	word_list words; /* empty if there is none, or if it is a script that could do anything */
	bool continues;  /* a shell runs more after these words */
};

/* One command of a script, from its program on: with no assignments or wrappers before that. */
struct command {
	word_list words;
	bool is_conditional; /* it is in a branch, a loop or a function */
};

typedef LIST(struct command) command_list;

/* Every command that the container runs, up to any here-document. */
command_list container_commands(struct arena *arena, const struct node *container);
/* `command` and `args`; for `sh -c SCRIPT`, the script's first command that does any work. */
struct command_line container_command(struct arena *arena, const struct node *container);
/* The same for a script alone. Its words point at `node`. */
struct command_line script_command(struct arena *arena, const char *script,
                                   const struct node *node);

/* The first word without its folder; NULL if there is none or it is a variable. */
const char *program_name(word_list words);
bool only_idles(struct command_line command);
/* How many of the text's first characters could be a variable's name. */
size_t variable_name_length(const char *text);
/* Whether the text occurs anywhere in `command` or `args`, scripts included. */
bool command_mentions(const struct node *container, const char *text);

#endif
