#ifndef LINT_FIX_TEXT_EDIT_H
#define LINT_FIX_TEXT_EDIT_H

/*
 * A finding's repair, made twice: to the text, keeping its comments and layout, and to the tree.
 * The first is a best effort. fix.c keeps it only if the new text parses to the new tree.
 */

#include "core/document/manifest.h"
#include "lint/files/lines.h"
#include "rules/review/rule.h"

struct source {
	struct arena *arena;
	const struct manifest *manifest;
	line_list lines;
	const char *line_break;
};

/* The bytes from `start` to `end` become `text`. */
struct splice {
	const char *start, *end, *text;
};

/* In the order of the text. The second is empty unless something moves. */
struct text_edit {
	struct splice splices[2];
};

struct source source_of(struct arena *arena, const struct manifest *manifest);
/* False if the finding has no repair, or none that this layout allows. */
bool plan_edit(const struct source *source, const struct finding *finding, struct text_edit *edit);
/* For a finding that has an edit. */
void repair_tree(struct arena *arena, const struct finding *finding);

#endif
