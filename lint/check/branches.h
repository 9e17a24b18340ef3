#ifndef LINT_CHECK_BRANCHES_H
#define LINT_CHECK_BRANCHES_H

/* A condition is unknown too, so a finding must stand whichever way the others go. */

#include "lint/check/objects.h"

/*
 * Drops the variant's findings that go away when one condition goes another way, and their line
 * stays. False if there were too many ways to try: only the faults of single fields are then left.
 */
bool drop_conditional(struct arena *arena, struct file_check *file, const struct template *template,
                      const struct variant *variant, finding_list *findings);

#endif
