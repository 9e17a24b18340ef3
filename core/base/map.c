#include "core/base/map.h"

#include <stdbool.h>
#include <string.h>

#include "core/base/text.h"

struct map_entry {
	const void *key;
	void *value;
	uint32_t size, hash;
};

static uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
	uint64_t hash = size;
	for (size_t at = 0; at < size; at += 8) {
		uint64_t word = 0;
		if (size >= 8)
			memcpy(&word, bytes + (at + 8 <= size ? at : size - 8), 8);
		for (size_t i = 0; size < 8 && i < size; i++)
			word = word << 8 | bytes[i];
		hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
		hash ^= hash >> 29;
	}
	return (uint32_t)((hash * 0x9E3779B97F4A7C15U) >> 32);
}

static struct map_entry *find_entry(const struct map *map, const void *key, size_t size,
                                    uint32_t hash)
{
	for (size_t at = hash;; at++) {
		struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
		if (!entry->key ||
		    (entry->hash == hash && entry->size == size && same_bytes(entry->key, key, size)))
			return entry;
	}
}

static void grow(struct arena *arena, struct map *map)
{
	struct map old = *map;
	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->entries = NEW_ARRAY(arena, struct map_entry, map->capacity);
	for (size_t i = 0; i < old.capacity; i++) {
		const struct map_entry *entry = &old.entries[i];
		if (entry->key)
			*find_entry(map, entry->key, entry->size, entry->hash) = *entry;
	}
}

void **map_slot_bytes(struct arena *arena, struct map *map, const void *key, size_t size)
{
	if (map->count * 4 >= map->capacity * 3)
		grow(arena, map);
	uint32_t hash = hash_bytes(key, size);
	struct map_entry *entry = find_entry(map, key, size, hash);
	if (!entry->key) {
		*entry = (struct map_entry){key, NULL, (uint32_t)size, hash};
		map->count++;
	}
	return &entry->value;
}

void *map_get_bytes(const struct map *map, const void *key, size_t size)
{
	return map->count ? find_entry(map, key, size, hash_bytes(key, size))->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, const void *value)
{
	*map_slot_bytes(arena, map, key, strlen(key)) = (void *)value;
}

void *map_get(const struct map *map, const char *key)
{
	return key ? map_get_bytes(map, key, strlen(key)) : NULL;
}

void map_put_at(struct arena *arena, struct map *map, const void *address, const void *value)
{
	const void *key = arena_copy(arena, &address, sizeof(address));
	*map_slot_bytes(arena, map, key, sizeof(address)) = (void *)value;
}

void *map_get_at(const struct map *map, const void *address)
{
	return map_get_bytes(map, &address, sizeof(address));
}
