#ifndef LINT_TEMPLATE_UNKNOWNS_H
#define LINT_TEMPLATE_UNKNOWNS_H

/* Marks in a tree what its template leaves unknown, with NODE_UNKNOWN and the flags of node.h. */

#include "core/base/map.h"
#include "lint/template/mask.h"

struct marker {
	struct arena *arena;
	const struct piece *piece;
	action_list actions;
	const struct mask *mask;  /* NULL if there are no actions */
	bool looks_everywhere;    /* an unknown may be on a line that has no action */
	const struct map *values; /* by name: the text that the user gave for a placeholder */
};

/* For a document of the masked text, whose positions are still the piece's. */
void mark_unknowns(const struct marker *marker, struct node *root);
/* Whether the piece may have a name for sed or a reader to fill in. */
bool may_have_names_to_fill(const struct piece *piece);
/* Makes every collection one that may have more in it. */
void mark_partial(struct node *node);
/* Whether the node, or something below it, has an unknown value or may have more in it. */
bool has_unknown(const struct node *node);
/* False for the fields whose values no rule compares with anything, such as an image. */
bool is_telling(const struct node *node);
/* has_unknown, without those. */
bool has_telling_unknown(const struct node *node);
/* Whether a template supplies the object's apiVersion or kind. */
bool has_unknown_identity(const struct node *root);

#endif
