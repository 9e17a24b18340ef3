#ifndef CORE_BASE_PATTERN_H
#define CORE_BASE_PATTERN_H

/* A regular expression, compiled by the first thread that needs it. */

#include "core/base/answer.h"
#include "core/base/memory.h"

struct pattern {
	const char *source;
	void *_Atomic compiled;
};

/* Unknown if the pattern cannot be compiled, or runs into a limit. */
enum answer pattern_matches(struct pattern *pattern, const char *text);
/* The first match, or NULL. */
const char *pattern_find(struct arena *arena, struct pattern *pattern, const char *text);
void pattern_release(struct pattern *pattern);

#endif
