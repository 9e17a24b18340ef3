#ifndef CORE_BASE_POOL_H
#define CORE_BASE_POOL_H

#include <stdbool.h>

#include "core/base/map.h"

/*
 * Where decoded objects live. With `sharing`, equal values are stored once, so the thousand pods
 * of one template cost one spec. Without it values are simply copied, which suits one document.
 */
struct pool {
	struct arena *arena;
	bool sharing;
	bool borrows_text; /* every text that it is given outlasts it, and needs no copy */
	struct map shared;
};

/* A lasting, read-only copy. Never NULL, even of no bytes. */
const void *pool_bytes(struct pool *pool, const void *bytes, size_t size);
/* NULL stays NULL. */
const char *pool_text(struct pool *pool, const char *text);

/* Copies a list into a struct with `items` and `count`. */
#define POOL_LIST(pool, to, list) \
	((to).items = \
	     pool_bytes(pool, (list).items, (list).count * sizeof(__typeof__(*(list).items))), \
	 (to).count = (list).count)

#endif
