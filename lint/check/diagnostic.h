#ifndef LINT_CHECK_DIAGNOSTIC_H
#define LINT_CHECK_DIAGNOSTIC_H

#include "lint/check/check.h"

/* Copies a file's findings and counts into the input, each finding once, with its source line. */
void keep_diagnostics(struct arena *kept, struct arena *scratch, const struct checked *checked,
                      struct input *input);

#endif
