#ifndef LINT_TEMPLATE_EMBEDDED_H
#define LINT_TEMPLATE_EMBEDDED_H

/* Manifests inside other text. Each function adds only the pieces that hold an object. */

#include "lint/template/actions.h"

typedef LIST(struct piece) piece_list;

void add_fences(struct arena *arena, const struct piece *markdown, piece_list *pieces);
void add_here_documents(struct arena *arena, const struct piece *script, piece_list *pieces);
/* The bodies of a template's defines and macros. */
void add_definitions(struct arena *arena, const struct piece *piece, action_list actions,
                     piece_list *pieces);
/* The strings of one of the piece's documents. `lines` are the piece's, and are filled if empty. */
void add_strings(struct arena *arena, const struct piece *piece, line_list *lines,
                 const struct node *node, piece_list *pieces);

/* Whether what is below such a key is a record of an object or its schema, and no manifest. */
bool is_record_key(const char *key);
/* Whether the text's first line, comments and actions aside, could be a manifest's. */
bool starts_as_manifest(struct arena *arena, const struct piece *piece);

#endif
