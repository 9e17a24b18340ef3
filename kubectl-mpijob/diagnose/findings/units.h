#ifndef DIAGNOSE_FINDINGS_UNITS_H
#define DIAGNOSE_FINDINGS_UNITS_H

/* An amount of a resource that the text has named already. */

#include "core/base/memory.h"

/* "16 GPUs", "1 CPU" or "20Gi"; with the resource's own name where it has no shorter one. */
const char *units_text(struct arena *arena, const char *resource, double units);

#endif
