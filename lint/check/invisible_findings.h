#ifndef LINT_CHECK_INVISIBLE_FINDINGS_H
#define LINT_CHECK_INVISIBLE_FINDINGS_H

/* No-break and zero-width spaces in an object that parses. */

#include "lint/files/lines.h"
#include "rules/review/rule.h"

/*
 * Where they indent a line or hide the kind, the other findings are only their effects: replaces
 * those with one error, and returns true. For a review that has had its schema check.
 */
bool report_invisible_structure(struct review *review, bool is_known);
/* Names them in the findings that they cause, and warns of the rest. */
void report_invisible_text(struct review *review, line_list lines);

#endif
