#ifndef LINT_FIX_DIFF_H
#define LINT_FIX_DIFF_H

#include "core/base/buffer.h"
#include "lint/files/result.h"

/* Adds a unified diff that `patch -p0` and `git apply -p0` take. */
void diff_write(struct buffer *out, const char *name, struct text_range old, struct text_range new);

#endif
