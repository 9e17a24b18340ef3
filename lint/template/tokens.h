#ifndef LINT_TEMPLATE_TOKENS_H
#define LINT_TEMPLATE_TOKENS_H

/* The delimiters and keywords of the template languages. */

#include "lint/template/actions.h"

/* Each action's text and lines, and its type as far as its own words tell. */
action_list tokens_of(struct arena *arena, const struct piece *piece);

#endif
