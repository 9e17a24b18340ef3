#ifndef LINT_CHECK_SKIPPED_H
#define LINT_CHECK_SKIPPED_H

/* Finds the jobs and queues that lint sees and does not check, so that none passes for sound. */

#include "lint/check/ignore.h"
#include "lint/template/reading.h"
#include "rules/schema/table.h"

/* Each is kept as a finding whose message is the reason, so that a comment can hide it. */
struct skipper {
	struct arena *arena;
	const struct tables *tables;
	finding_list *skipped;
};

#define TOO_MANY_CONDITIONS "has too many conditions to check them all; lint the rendered text"

/* Those in the parts of a piece that gave no document. */
void skip_unread(const struct skipper *skipper, const struct reading *reading);
/* Those in a file that manifest_decode refused. */
void skip_undecoded(const struct skipper *skipper, const struct manifest *manifest);
/* The reason follows "the MPIJob". */
void skip_object(const struct skipper *skipper, const struct node *root, const char *reason);
/* A document that no rule reads: it may be a job of another kind, or hold jobs. */
void skip_other_document(const struct skipper *skipper, const struct node *root);
/* Sorts them, and removes those that a comment hides. Returns how many it hid. */
size_t settle_skipped(const struct skipper *skipper, const struct manifest *manifest);

#endif
