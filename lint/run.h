#ifndef LINT_RUN_H
#define LINT_RUN_H

/* One run of the linter, from paths to a result. */

#include "lint/check/check.h"
#include "lint/files/held.h"
#include "lint/files/inputs.h"
#include "lint/threads.h"

enum fix_mode {
	FIX_NOTHING,
	FIX_IN_MEMORY, /* the result holds each old and new text */
	FIX_FILES,
};

/* Set the first five members. The result lasts until lint_release. */
struct lint_run {
	struct arena *arena;
	const struct lint_config *config;
	enum fix_mode mode;
	const char *new_baseline; /* where to write one, or NULL */
	bool is_quiet;            /* leave only what fails the run */
	struct lint_result result;
	struct checker checker;
	struct checker *of_context; /* knows only the context's objects; NULL if the rest have none */
	struct tables *given_tables;
	struct threads threads;
	struct held_texts held;
};

/* Fails only over a CRD or the baseline. A file that cannot be read or written has its `trouble`.
 */
bool lint_paths(struct lint_run *run, const struct sources *sources, struct failure *failure);
void lint_release(struct lint_run *run);

#endif
