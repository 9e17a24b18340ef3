#ifndef LINT_TEMPLATE_VARIANT_H
#define LINT_TEMPLATE_VARIANT_H

/* A piece of YAML, parsed with one branch of each of its conditions taken. */

#include "core/document/manifest.h"
#include "lint/template/unknowns.h"

struct template
{
	struct piece piece;
	action_list actions;
	const struct map *values; /* as in struct marker */
};

struct variant {
	const bool *taken;        /* as mask_of has it */
	struct mask mask;         /* zeroed if the piece has no actions */
	struct manifest manifest; /* with the file's positions, and only a fault that is the author's */
	int unread_line;          /* where the template first made a document unreadable; or 0 */
};

typedef LIST(struct variant) variant_list;

/* Enough variants to have each branch in one, up to a limit. `is_all` tells whether they do. */
variant_list covering_variants(struct arena *arena, const struct template *template, bool *is_all);
/* Whether the action is an if, an else or an end that offers the variant another way to go. */
bool variant_can_turn(const struct template *template, const struct variant *variant, size_t index);
/* The variant, but with that action's branch, or for an end none, taken in its condition. */
struct variant variant_turned(struct arena *arena, const struct template *template,
                              const struct variant *variant, size_t index);
/* Whether a line of the file is in a branch that the variant does not take. */
bool variant_drops(const struct template *template, const struct variant *variant, int line);

#endif
