#ifndef LINT_CHECK_TRIALS_H
#define LINT_CHECK_TRIALS_H

/*
 * No rule has to know of templates. The rules run on stand-ins for the unknown values, then on
 * other guesses, and a finding is kept only if every guess gives it.
 */

#include "lint/check/checker.h"
#include "lint/check/ignore.h"

typedef void review_stages(struct review *review);

/* Runs the stages on a tree that has had its schema check. One that gets stand-ins is decoded here.
 */
void review_despite_unknowns(struct review *review, const struct checker *checker,
                             review_stages *stages);

/* Findings by their rule and position. */
struct map index_findings(struct arena *arena, finding_list findings);
/* The same finding among those of another look at the text, or NULL. */
const struct finding *same_finding(struct arena *arena, const struct map *index,
                                   const struct finding *finding);

#endif
