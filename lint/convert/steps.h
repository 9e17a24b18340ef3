#ifndef LINT_CONVERT_STEPS_H
#define LINT_CONVERT_STEPS_H

/* What sets an MPIJob of an older API apart from the same job as v2beta1. */

#include "rules/review/rule.h"

typedef LIST(struct finding) step_list;

bool is_convertible(const struct node *object);
/* The edits that are still due, each with its message. Making one may spoil the later ones. */
step_list conversion_steps(struct arena *arena, const struct node *job);
/* What no edit of the converted job can settle. */
string_list conversion_leftovers(struct arena *arena, const struct node *job);

#endif
