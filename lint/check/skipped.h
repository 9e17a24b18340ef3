#ifndef LINT_CHECK_SKIPPED_H
#define LINT_CHECK_SKIPPED_H

/* Finds the jobs and queues that lint sees and does not check, so that none passes for sound. */

#include "lint/check/ignore.h"
#include "rules/schema/table.h"

/* Each is kept as a finding whose message is the reason, so that a comment can hide it. */
struct skipper {
	struct arena *arena;
	const struct tables *tables;
	finding_list *skipped;
};

#define SKIPPED_PATCH "is a kustomize patch; lint what \"kubectl kustomize\" prints"
#define SKIPPED_TEMPLATE "is in a template; lint the rendered text"

/* The reason follows "the MPIJob". Only text outside the manifest's documents is searched. */
void skip_unparsed(const struct skipper *skipper, const struct manifest *manifest,
                   const char *reason);
void skip_object(const struct skipper *skipper, const struct node *root, const char *reason);
/* A document that no rule reads: it may be a job of another kind, or hold jobs. */
void skip_other_document(const struct skipper *skipper, const struct node *root);
/* Sorts them, and removes those that a comment hides. Returns how many it hid. */
size_t settle_skipped(const struct skipper *skipper, const struct manifest *manifest);

#endif
