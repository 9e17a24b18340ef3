#ifndef LINT_TEMPLATE_MASK_H
#define LINT_TEMPLATE_MASK_H

/*
 * A template as YAML that parses, with every line where it was. A value's action becomes a hole of
 * the same width, and any other action and each branch that is not taken becomes blank.
 */

#include "lint/template/actions.h"

struct insertion {
	int after, before; /* the nearest lines with content; `after` may be its own */
	int least, most;   /* as in struct action */
	const struct action *action;
};

struct masked_line {
	bool has_content; /* only set if some line is blanked */
	bool is_dropped;  /* it is in a branch that is not taken */
	bool is_blanked;  /* it had an action that is no value */
	int touches; /* how many lines up to this one have an action, or are next to an insertion */
	int lost_columns; /* of the actions before its content, which print nothing */
};

struct mask {
	char *text;
	size_t length;
	struct masked_line *lines; /* by number, with one more at each end */
	int line_count;
	LIST(struct insertion) insertions; /* in order */
};

/* `taken` tells, for each action that starts a branch, whether that branch is printed. */
struct mask mask_of(struct arena *arena, const struct piece *piece, action_list actions,
                    const bool *taken);
/* The first hole in a scalar of the masked text, or NULL. Sets its action, and where it ends. */
const char *mask_find_hole(action_list actions, const char *text, const struct action **action,
                           const char **end);
/* A block scalar's end is at the start of the line after it. */
int last_line_of(const struct node *node);

#endif
