#ifndef LINT_CHECK_JSON_PATCH_H
#define LINT_CHECK_JSON_PATCH_H

/* A kustomization's list of operations, each checked as the partial object that it would make. */

#include "lint/check/checker.h"
#include "lint/check/ignore.h"

/* `target` is the kustomization's. False if it names no kind that has a table. */
bool check_json_patch(struct arena *arena, const struct checker *checker, const struct node *target,
                      const struct node *operations, finding_list *findings);

#endif
