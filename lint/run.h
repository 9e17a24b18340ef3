#ifndef LINT_RUN_H
#define LINT_RUN_H

/* One run of the linter, from paths to a result. */

#include <stdatomic.h>

#include "lint/check/check.h"
#include "lint/threads.h"

enum fix_mode {
	FIX_NOTHING,
	FIX_IN_MEMORY, /* the result holds each old and new text */
	FIX_FILES,
};

/* Set the first three members. The result lasts until lint_release. */
struct lint_run {
	struct arena *arena;
	const struct lint_config *config;
	enum fix_mode mode;
	struct lint_result result;
	struct checker checker;
	struct tables *given_tables;
	struct threads threads;
	atomic_size_t scanned_bytes;
};

/* Fails only if a CRD cannot be loaded. A file that cannot be read or written has its `trouble`. */
bool lint_paths(struct lint_run *run, string_list paths, struct failure *failure);
void lint_release(struct lint_run *run);

#endif
