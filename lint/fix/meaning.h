#ifndef LINT_FIX_MEANING_H
#define LINT_FIX_MEANING_H

#include "rules/review/rule.h"

/*
 * Whether the repair respells a word into one that says something else, as from maxAvailable to
 * minAvailable. That is still a fair suggestion, but only the author can take it.
 */
bool repair_changes_meaning(struct arena *arena, const struct finding *finding);

#endif
