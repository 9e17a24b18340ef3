#ifndef EXPLAIN_FIELD_NOTES_H
#define EXPLAIN_FIELD_NOTES_H

/* What the job, queue and scheduling fields mean, and how they go wrong. Tables hold no prose. */

#include "core/base/list.h"

struct field_note {
	const char *kinds; /* space-separated; NULL for any */
	const char *path;  /* its last steps, with * for a map's key */
	const char *meaning, *pitfall, *example;
};

/* For a dot-separated path below the kind. NULL if there is none. */
const struct field_note *field_note_for(const char *kind, const char *path);

#endif
