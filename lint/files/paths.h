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
/* The same file, named without the steps that . and .. undo. */
const char *path_tidy(struct arena *arena, const char *path);
/* Of two real paths: the way from the folder to the path. */
const char *path_relative(struct arena *arena, const char *folder, const char *path);

/* A pattern of paths, relative to a folder given by its real path. */
struct path_pattern {
	const char *folder, *text;
};

/* False for a NULL path. */
bool path_matches(const struct path_pattern *pattern, const char *real);

#endif
