#ifndef CORE_DOCUMENT_PASTED_H
#define CORE_DOCUMENT_PASTED_H

/* What copying from a terminal or a web page leaves in a file, which the parser blames elsewhere.
 */

#include "core/document/yaml_tree.h"

/*
 * Gives the real cause to the fault that the text was parsed with. Where there was none, and such a
 * cause makes `root` no object, it sets one.
 */
void explain_paste(struct arena *arena, struct yaml_text text, const struct node *root,
                   struct yaml_fault *fault);
/* The same for text that must be JSON and is not. Returns whether a cause was found. */
bool explain_paste_in_json(struct arena *arena, struct yaml_text text, struct yaml_fault *fault);
/* The first member, at any depth, whose key starts with one. Its line is indented with them. */
const struct node *invisible_indent(const struct node *node);

#endif
