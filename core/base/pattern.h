#ifndef CORE_BASE_PATTERN_H
#define CORE_BASE_PATTERN_H

/* A regular expression, compiled by the first thread that needs it. */

#include "core/base/answer.h"

struct pattern {
	const char *source;
	void *_Atomic compiled;
};

/* Unknown if the pattern cannot be compiled, or runs into a limit. */
enum answer pattern_matches(struct pattern *pattern, const char *text);
void pattern_release(struct pattern *pattern);

#endif
