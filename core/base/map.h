#ifndef CORE_BASE_MAP_H
#define CORE_BASE_MAP_H

#include <stdint.h>

#include "core/base/memory.h"

/* A hash table from bytes to pointers, in an arena. Zeroed is empty. Keys are not copied. */
struct map {
	struct map_entry *entries;
	size_t count, capacity;
};

/* The value's slot, which holds NULL for a new key. It moves at the next insertion. */
void **map_slot_bytes(struct arena *arena, struct map *map, const void *key, size_t size);
void *map_get_bytes(const struct map *map, const void *key, size_t size);
void map_put(struct arena *arena, struct map *map, const char *key, const void *value);
/* NULL for a missing or NULL key. */
void *map_get(const struct map *map, const char *key);
/* The same, keyed by an address. */
void map_put_at(struct arena *arena, struct map *map, const void *address, const void *value);
void *map_get_at(const struct map *map, const void *address);

#endif
