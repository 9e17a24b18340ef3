#ifndef EXPLAIN_FIELD_NOTES_H
#define EXPLAIN_FIELD_NOTES_H

/* What the job, queue and scheduling fields mean, and how they go wrong. Tables hold no prose. */

#include "core/base/list.h"

#include "core/jobs/list.h"

/* For a dot-separated path below the kind. Zeroed if there is none. */
struct field_note field_note_for(const char *api_version, const char *kind, const char *path);

#endif
