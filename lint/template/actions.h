#ifndef LINT_TEMPLATE_ACTIONS_H
#define LINT_TEMPLATE_ACTIONS_H

/* What envsubst, a shell, Helm, Jinja, Terraform, ERB or ytt would act on in a text. */

#include "lint/template/piece.h"

enum { MOST_ACTIONS = 600000, NO_ACTION = -1, ANY_COLUMN = INT32_MAX };

enum action_type {
	ACTION_VALUE,     /* prints a scalar, or part of one */
	ACTION_INSERTION, /* prints whole lines */
	ACTION_SILENT,    /* prints nothing */
	ACTION_DEFINE,    /* what follows, up to its end, is printed elsewhere */
	ACTION_IF,        /* what follows may be left out. Loops are these too */
	ACTION_ELSE,
	ACTION_END,
};

struct action {
	enum action_type type;
	const char *start, *end;
	int line, last_line;
	bool is_variable; /* in a container's command, it is left to the shell */
	bool starts_line; /* only blanks and other actions come before it */
	bool is_final;    /* an else with no condition */
	int least, most;  /* the columns, from 0, at which an insertion's lines may start */
	/* An if, an else and a define each start a branch. These are indices, or NO_ACTION. */
	int closer; /* the else or the end that ends this branch */
	int opener; /* of an else or an end: the branch that it ends */
	int within; /* the branch that holds this action */
};

typedef LIST(struct action) action_list;

/* In the order of the text. A condition within one line, or within a script, is one value. */
action_list actions_of(struct arena *arena, const struct piece *piece);
/* Whether the action's text holds the word. */
bool action_mentions(const struct action *action, const char *word);

#endif
