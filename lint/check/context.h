#ifndef LINT_CHECK_CONTEXT_H
#define LINT_CHECK_CONTEXT_H

/* The queues, quotas and settings that the rules compare a job with. Jobs are not kept. */

#include "lint/check/check.h"

/* Whether the object, which may be NULL, is one of those. */
bool is_context(const struct object *object);
/* A quick look at the bytes, so that files of jobs are parsed only once. */
bool may_hold_context(struct arena *scratch, struct text_range text);
/*
 * Fills the checker's setting from the inputs marked as having some. Only the name is trusted of an
 * object that is refused at apply, patched, or defined twice in different ways.
 */
void gather_context(struct arena *arena, struct checker *checker, input_list inputs);

#endif
