#ifndef LINT_FILES_VALUES_H
#define LINT_FILES_VALUES_H

/* The values that the user gives to placeholders, by name. A later one replaces an earlier. */

#include "core/base/failure.h"
#include "core/base/map.h"

/* From NAME=VALUE. */
bool values_set(struct arena *arena, struct map *values, const char *pair, struct failure *failure);
/* From such lines, as a shell or a .env file has them. A value that needs a shell stays unknown. */
bool values_load(struct arena *arena, struct map *values, const char *path,
                 struct failure *failure);

#endif
