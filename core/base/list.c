#include "core/base/list.h"

#include <stdlib.h>
#include <string.h>

void *list_grow(struct arena *arena, const void *items, size_t count, size_t *capacity,
                size_t item_size)
{
	if (count < *capacity)
		return (void *)items;
	*capacity = count ? count * 2 : 2;
	void *larger = arena_alloc(arena, *capacity * item_size);
	return count ? memcpy(larger, items, count * item_size) : larger;
}

void list_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, item_size, compare);
}
