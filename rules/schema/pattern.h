#ifndef RULES_SCHEMA_PATTERN_H
#define RULES_SCHEMA_PATTERN_H

/* A schema's regular expression, compiled by the first thread that needs it. */

#include <stdbool.h>

struct pattern {
	const char *source;
	void *_Atomic compiled;
};

/* False only if the text is certain not to match. */
bool pattern_allows(struct pattern *pattern, const char *text);
void pattern_release(struct pattern *pattern);

#endif
