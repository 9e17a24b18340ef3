#ifndef CORE_BASE_INVISIBLE_H
#define CORE_BASE_INVISIBLE_H

/* No-break and zero-width spaces, which text copied from a web page or a chat often holds. */

#include "core/base/memory.h"

/* The first in the range, or NULL. One beside other non-ASCII text belongs to that script. */
const char *invisible_find(const char *start, const char *end);
/* The same for a whole text, which may be NULL. */
const char *invisible_in(const char *text);
/* Of the one at `at`: "a no-break space (U+00A0)", and what to do about it. */
const char *invisible_name(struct arena *arena, const char *at);
const char *invisible_advice(const char *at);
/* The text as it looks: with an ordinary space for each that has a width, and without the rest. */
const char *invisible_removed(struct arena *arena, const char *start, const char *end);

#endif
