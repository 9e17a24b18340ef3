#ifndef CORE_PARTS_SELECTOR_SYNTAX_H
#define CORE_PARTS_SELECTOR_SYNTAX_H

/* A label selector as kubectl's -l takes it, such as "team=vision,tier in (a, b),!test". */

#include "core/parts/labels.h"

/* False if it is malformed. An empty one has no requirements. */
bool selector_parse(struct arena *arena, const char *text, selector *requirements);

#endif
