#ifndef LINT_CHECK_ORIGINS_H
#define LINT_CHECK_ORIGINS_H

/* Where rendered text came from, by Helm's "# Source:" or kustomize's origin annotation. */

#include "lint/template/reading.h"

struct origin {
	int first, last; /* the lines of the rendered text */
	const char *name;
	const char *real_path; /* NULL if there is no such file here */
};

typedef LIST(struct origin) origin_list;

/* In order. None unless the input is rendered or piped. */
origin_list origins_of(struct arena *arena, const struct input *input, reading_list readings);
/* Of a line of the rendered text, or NULL. */
const struct origin *origin_at(origin_list origins, int line);

/* Finds places in source files, each of which it reads once. Set only the arena. */
struct tracer {
	struct arena *arena;
	struct map sources;
};

/*
 * Moves a diagnostic to the same field of the origin's file, or to the nearest above it that the
 * file has. With no such file, the line counts from the top of the rendered document.
 */
void trace_finding(struct tracer *tracer, const struct origin *origin,
                   const struct finding *finding, struct diagnostic *diagnostic);

#endif
