#ifndef PLUGIN_CLUSTER_FILES_SCRUB_H
#define PLUGIN_CLUSTER_FILES_SCRUB_H

/*
 * Masks credentials in text that is shown to the user who could read it from the cluster. This goes
 * by their looks, so a saved file relies on allow-lists instead.
 */

#include "core/base/memory.h"
#include "core/base/text.h"

/* With REDACTED for whatever looks like a credential, or stands where one would. */
const char *scrub_message(struct arena *arena, const char *text);
/* The same for a line of a log, some of whose openings only look like a credential. */
const char *scrub_log_line(struct arena *arena, const char *text);
/* The same for what should be a name. One that is stays as it is, however random it looks. */
const char *scrub_name(struct arena *arena, const char *text);

#endif
