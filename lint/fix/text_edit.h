#ifndef LINT_FIX_TEXT_EDIT_H
#define LINT_FIX_TEXT_EDIT_H

/*
 * A finding's repair, made twice: to the text, keeping its comments and layout, and to the tree.
 * The first is a best effort. A caller keeps it only if the new text parses to the new tree.
 */

#include "core/base/buffer.h"
#include "lint/fix/source.h"
#include "rules/review/rule.h"

/* The bytes from `start` to `end` become `text`. */
struct splice {
	const char *start, *end, *text;
};

/* In the order of the text. The second is empty unless something moves. */
struct text_edit {
	struct splice splices[2];
};

/* False if the finding has no repair, or none that this layout allows. */
bool plan_edit(const struct source *source, const struct finding *finding, struct text_edit *edit);
/* Adds the text from `copied` to the edit's end, as edited, and moves `copied` there. */
void add_edited(struct buffer *out, const char **copied, const struct text_edit *edit);
bool same_documents(const struct manifest *a, const struct manifest *b);
/* For a finding that has an edit. */
void repair_tree(struct arena *arena, const struct finding *finding);

#endif
