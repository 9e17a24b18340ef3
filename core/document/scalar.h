#ifndef CORE_DOCUMENT_SCALAR_H
#define CORE_DOCUMENT_SCALAR_H

#include "core/document/node.h"

/*
 * What kubectl makes of an unquoted YAML scalar, by YAML 1.1's rules: `yes` is true and `0777` is
 * 511. `.inf` and `.nan` give a NODE_FLOAT that is not finite. The text is not copied.
 */
struct node *scalar_resolve(struct arena *arena, const char *text);
/* A quick test: if true, scalar_resolve gives a string. */
bool scalar_is_surely_text(const char *text);
/* scalar_resolve under a tag such as !!int, named without its !!. NULL if the text is no such
 * value. */
struct node *scalar_resolve_tagged(struct arena *arena, const char *text, const char *tag);

#endif
