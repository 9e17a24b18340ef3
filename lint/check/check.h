#ifndef LINT_CHECK_CHECK_H
#define LINT_CHECK_CHECK_H

/* Every rule, run over the text of one file. */

#include "lint/check/ignore.h"
#include "lint/files/config.h"
#include "lint/files/result.h"
#include "rules/schema/table.h"

enum { MOST_FINDINGS = 1000 }; /* in one file */

/* Read-only, and shared by threads. */
struct checker {
	const struct lint_config *config;
	const struct tables *tables;
	struct setting setting;
};

struct checked {
	struct manifest manifest;
	finding_list findings; /* by position; one that an alias repeats is there each time */
	finding_list skipped;  /* by line; each message is a reason */
	struct counts counts;
	size_t refusals; /* apply errors, hidden ones included */
};

/* The result lives in the arena, and points into the text. */
struct checked check_text(struct arena *arena, const struct checker *checker,
                          const struct input *input, struct text_range text);

#endif
