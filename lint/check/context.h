#ifndef LINT_CHECK_CONTEXT_H
#define LINT_CHECK_CONTEXT_H

/* The queues, quotas and settings that the rules compare a job with. Jobs are not kept. */

#include "lint/check/objects.h"
#include "lint/files/result.h"

/* Whether the object, which may be NULL, is one of those. */
bool is_context(const struct object *object);
/* A quick look at the bytes, so that files of jobs are parsed only once. */
bool may_hold_context(struct arena *scratch, struct text_range text);
/*
 * Fills the checker's setting from the inputs marked as having some. Only the name is trusted of an
 * object that is refused at apply, patched, defined twice in different ways, or left open by a
 * template.
 */
void gather_context(struct arena *arena, struct checker *checker, input_list inputs);
/* Whether the input's objects are examples, to be compared only with each other. */
bool keeps_to_itself(const struct input *input);

#endif
