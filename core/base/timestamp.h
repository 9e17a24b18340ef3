#ifndef CORE_BASE_TIMESTAMP_H
#define CORE_BASE_TIMESTAMP_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/memory.h"

/* Seconds since 1970 from RFC 3339 text, or 0 if it is absent or malformed. */
int64_t timestamp_parse(const char *text);
const char *timestamp_text(struct arena *arena, int64_t seconds);
/* A Go duration, such as "1h30m". */
bool duration_parse(const char *text, double *seconds);
/* "45s", "12m", "3h" or "9d" */
const char *age_text(struct arena *arena, int64_t seconds);

#endif
