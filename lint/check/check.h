#ifndef LINT_CHECK_CHECK_H
#define LINT_CHECK_CHECK_H

/* Every rule, run over the text of one file. */

#include "lint/check/objects.h"
#include "lint/check/origins.h"

struct checked {
	/* The file's own text, with the documents and repeated keys of all the readings. */
	struct manifest manifest;
	reading_list readings;
	origin_list origins;
	finding_list
		findings; /* by position; one that an alias or a variant repeats is there each time */
	finding_list skipped; /* by line; each message is a reason */
	struct counts counts;
	size_t refusals; /* apply errors, hidden ones included */
};

/* The result lives in the arena, and points into the text, which a NUL must follow. */
struct checked check_text(struct arena *arena, const struct checker *checker,
                          const struct input *input, struct text_range text);
/* Leaves only the findings that the other check of the same text lacks, and nothing skipped. */
void keep_new_findings(struct arena *arena, struct checked *checked, const struct checked *other);

#endif
