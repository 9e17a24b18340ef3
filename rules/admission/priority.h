#ifndef RULES_ADMISSION_PRIORITY_H
#define RULES_ADMISSION_PRIORITY_H

/* The priority that the API server gives a new pod. */

#include "core/objects/snapshot.h"

/* The class's value; else the global default's, else 0. */
int64_t priority_of_class(const struct snapshot *snapshot, const char *name);

#endif
