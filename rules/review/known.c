#include "rules/review/known.h"

size_t file_under(struct arena *arena, struct map *map, const char *key,
                  const struct object *object)
{
	object_list *list = map_get(map, key);
	if (!list) {
		list = NEW(arena, object_list);
		map_put(arena, map, key, list);
	}
	PUSH(arena, *list, object);
	return list->count;
}

const char *only_config(const struct snapshot *known, bool (*is_wanted)(const struct label *))
{
	const char *text = NULL;
	EACH_OBJECT(config_map, map, known, KIND_CONFIG_MAP) {
		EACH_AT(entry, map->data) {
			if (!is_wanted(entry))
				continue;
			if (text || map->meta.ambiguous)
				return NULL;
			text = entry->value;
		}
	}
	return text;
}

const struct object *review_trusted(const struct review *review, enum kind kind,
                                    const char *namespace, const char *name)
{
	const struct object *object = snapshot_find(review->setting->known, kind, namespace, name);
	return object && !object->ambiguous ? object : NULL;
}
