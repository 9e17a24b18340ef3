#ifndef LINT_TEMPLATE_SUPPLIED_H
#define LINT_TEMPLATE_SUPPLIED_H

/* The values that --set and --env-file give to placeholders. */

#include "core/base/map.h"
#include "lint/template/actions.h"

/* What the action prints, or NULL if that is not known. Sets `is_quoted` if it adds quotes. */
const char *value_for(struct arena *arena, const struct map *values, const struct action *action,
                      bool *is_quoted);

#endif
