#ifndef RULES_VOLCANO_DATING_H
#define RULES_VOLCANO_DATING_H

/* Which releases a scheduler may be, when its image's tag, such as "latest", names none. */

#include "rules/model/world.h"

/* Oldest first, and never empty. */
version_list volcano_plausible_releases(struct arena *arena, const struct world *world);

#endif
