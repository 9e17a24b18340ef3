#ifndef LINT_CHECK_IGNORE_H
#define LINT_CHECK_IGNORE_H

/* Comments that hide findings: "# mpijob: ignore RULE, ..." and "# mpijob: ignore-file ...". */

#include "core/document/manifest.h"
#include "rules/review/rule.h"

enum { MOST_FINDINGS = 1000 }; /* in one file */

typedef LIST(struct finding *) finding_list;

/* Removes the findings that comments hide and returns how many. Adds one for each unknown id. */
size_t apply_ignores(struct arena *arena, const struct manifest *manifest, finding_list *findings);
/* Adds a finding that belongs to a place in the text, and to no node. */
struct finding *add_file_finding(struct arena *arena, finding_list *findings,
                                 const struct rule *rule, struct position at, const char *message,
                                 const char *advice);

#endif
