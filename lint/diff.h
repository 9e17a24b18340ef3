#ifndef LINT_DIFF_H
#define LINT_DIFF_H

#include "core/buffer.h"
#include "lint/result.h"

/* Adds a unified diff that `patch -p0` and `git apply -p0` take. */
void diff_write(struct buffer *out, const char *name, struct text_range old, struct text_range new);

#endif
