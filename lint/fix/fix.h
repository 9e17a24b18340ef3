#ifndef LINT_FIX_FIX_H
#define LINT_FIX_FIX_H

#include "lint/check/check.h"

/*
 * Makes every repair that can be verified, and those that they uncover, and returns how many. The
 * new text, if there is one, replaces `text` and lives in the arena. No file is written.
 */
size_t fix_text(struct arena *arena, const struct checker *checker, const struct input *input,
                struct text_range *text);
bool has_repairs(const struct checked *checked);
/* Marks the input's diagnostics whose repairs pass the same verification. Spoils `checked`'s trees.
 */
void mark_fixable(struct arena *scratch, const struct checker *checker, struct input *input,
                  struct text_range text, const struct checked *checked);

#endif
