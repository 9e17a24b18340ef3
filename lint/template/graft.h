#ifndef LINT_TEMPLATE_GRAFT_H
#define LINT_TEMPLATE_GRAFT_H

/* Parsing is most of the cost, so a second variant copies what it shares with the first. */

#include "core/document/manifest.h"
#include "lint/template/mask.h"

/*
 * Parses the masked text, but for the fields whose lines are the same in the donor's mask. The
 * donor's positions must be the mask's. False if the text needs a full parse.
 */
bool parse_by_grafting(struct arena *arena, const struct mask *mask, const struct mask *donor_mask,
                       const struct manifest *donor, struct manifest *manifest);

#endif
