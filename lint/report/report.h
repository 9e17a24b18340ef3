#ifndef LINT_REPORT_REPORT_H
#define LINT_REPORT_REPORT_H

/* The formats of a result. Each writes to standard output, a finding at a time. */

#include <stdio.h>

#include "lint/files/result.h"

void report_text(const struct lint_result *result);
void report_json(const struct lint_result *result);
void report_sarif(const struct lint_result *result, const char *tool_version);
void report_github(const struct lint_result *result);
void report_junit(const struct lint_result *result);
/* The changes of a run that fixed in memory, with the summary on standard error. */
void report_diff(const struct lint_result *result);

/* The last lines of the text format. `fixed` is the verb for what --fix or --diff did. */
void print_summary(const struct lint_result *result, const char *fixed, FILE *stream);
/* Whether the formats for people list the skipped jobs. */
bool shows_skipped(const struct lint_result *result);

#endif
