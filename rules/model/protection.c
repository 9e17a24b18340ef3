#include "rules/model/protection.h"

#include "core/base/text.h"

void add_protection(struct world *world, struct futile_eviction *futile,
                    struct protection protection)
{
	struct arena *arena = &world->cycle;
	const intptr_t key[] = {(intptr_t)protection.holder, protection.grounds.ground};
	const size_t *index = map_get_bytes(&futile->by_holder, key, sizeof(key));
	if (index) {
		futile->protections.items[*index].pods += protection.pods;
		return;
	}
	*map_slot_bytes(arena, &futile->by_holder, arena_copy(arena, key, sizeof(key)), sizeof(key)) =
		arena_copy(arena, &futile->protections.count, sizeof(size_t));
	PUSH(arena, futile->protections, protection);
}

const struct job_state *job_with_uid(const struct world *world, const char *uid)
{
	for (enum kind kind = 0; uid && kind <= KIND_POD; kind++)
		EACH(object, world->snapshot->shelves[kind].objects)
			if (text_equal(object->uid, uid))
				return world_job_of(world, object);
	return NULL;
}
