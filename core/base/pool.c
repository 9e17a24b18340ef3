#include "core/base/pool.h"

#include <string.h>

const void *pool_bytes(struct pool *pool, const void *bytes, size_t size)
{
	static const max_align_t nothing;
	if (!size)
		return &nothing;
	if (!pool->sharing)
		return arena_copy(pool->arena, bytes, size);
	void *copy = map_get_bytes(&pool->shared, bytes, size);
	if (!copy) {
		copy = arena_copy(pool->arena, bytes, size);
		*map_slot_bytes(pool->arena, &pool->shared, copy, size) = copy;
	}
	return copy;
}

const char *pool_text(struct pool *pool, const char *text)
{
	return text && !pool->borrows_text ? pool_bytes(pool, text, strlen(text) + 1) : text;
}
