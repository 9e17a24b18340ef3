#ifndef LINT_SURROUNDINGS_H
#define LINT_SURROUNDINGS_H

/* The queues, quotas and settings that the rules compare a job with. Jobs are not kept. */

#include "lint/check.h"

/* Whether the object, which may be NULL, is one of those. */
bool is_surrounding(const struct object *object);
/* A quick look at the bytes, so that files of jobs are parsed only once. */
bool may_hold_surroundings(struct arena *scratch, struct text_range text);
/*
 * Fills the checker's setting from the inputs marked as having some. Only the name is trusted of an
 * object that is refused at apply, patched, or defined twice in different ways.
 */
void gather_surroundings(struct arena *arena, struct checker *checker, input_list inputs);

#endif
