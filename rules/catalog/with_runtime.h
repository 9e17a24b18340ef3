#ifndef RULES_CATALOG_WITH_RUNTIME_H
#define RULES_CATALOG_WITH_RUNTIME_H

/* Runs the rules on what a job and its runtime make, and takes each finding back to its line. */

#include "rules/review/rule.h"

typedef void built_stages(struct review *review);

/* The review is of a job that has a runtime. */
void review_with_runtime(struct review *review, built_stages *stages);
/* The review is of a runtime, which is tried with each known job that names it. */
void review_runtime(struct review *review, built_stages *stages);
/* NULL unless the job's runtime is missing or in doubt. Follows "the TrainJob". */
const char *why_runtime_is_unchecked(struct arena *arena, const struct setting *setting,
                                     const struct node *root);

#endif
