#ifndef LINT_FILES_PATHS_H
#define LINT_FILES_PATHS_H

#include <stdbool.h>

#include "core/base/memory.h"

/* "." for a bare name. */
const char *path_folder(struct arena *arena, const char *path);
/* An absolute name stays as it is, and a folder of "." adds nothing. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
/* Absolute and with no links; NULL if the path does not exist. */
const char *path_real(struct arena *arena, const char *path);
/* Of two real paths: what follows the folder and its slash, or NULL if the path is not in it. */
const char *path_within(const char *folder, const char *path);
bool path_exists(const char *path);

#endif
