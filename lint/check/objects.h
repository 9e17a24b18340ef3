#ifndef LINT_CHECK_OBJECTS_H
#define LINT_CHECK_OBJECTS_H

/* Every rule, run over the objects of one variant of a piece. */

#include "lint/check/checker.h"
#include "lint/check/ignore.h"
#include "lint/template/variant.h"

/* What the checks of one file share. */
struct file_check {
	const struct checker *checker;
	line_list lines;     /* only if the file has an invisible character */
	bool is_ours;        /* set with them: it names a known API group */
	size_t turned_bytes; /* see branches.c */
};

struct outcome {
	finding_list findings;
	document_list checked, others; /* the objects that rules were run on, and the rest */
};

struct outcome check_objects(struct arena *arena, const struct file_check *file,
                             const struct piece *piece, const struct manifest *manifest);
bool names_a_known_group(const struct tables *tables, const char *text, size_t length);
/* Whether the object is only a part of one. */
bool is_partial_object(const struct piece *piece, const struct node *root);

#endif
