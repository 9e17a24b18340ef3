#ifndef PLUGIN_CLUSTER_SCRUB_H
#define PLUGIN_CLUSTER_SCRUB_H

#include "core/memory.h"

#define REDACTED "redacted"

/* A message or a configuration file, with REDACTED for whatever looks like a secret. */
const char *scrub(struct arena *arena, const char *text);

#endif
