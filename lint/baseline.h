#ifndef LINT_BASELINE_H
#define LINT_BASELINE_H

/* The findings that a repository has accepted for now. An entry names no line, so lines may move.
 */

#include "lint/files/result.h"

/* Takes out of the result the findings and skipped jobs that the file lists, and counts them. */
bool baseline_apply(struct arena *arena, const char *path, struct lint_result *result,
                    struct failure *failure);
/* Lists the result's in the file. The entries of files that were not checked stay. */
bool baseline_write(struct arena *arena, const char *path, const struct lint_result *result,
                    struct failure *failure);

#endif
