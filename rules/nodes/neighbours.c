#include "rules/nodes/neighbours.h"

#include "core/base/text.h"

/* The pods that have been placed, by the value of one label. */
struct label_index {
	struct map by_value;
	size_t seen; /* how many of the world's `ever_placed` it holds */
};

struct neighbours {
	struct map domains, labels; /* both by key */
	task_list all, repellers;
	size_t seen;
};

static struct neighbours *neighbours_of(struct world *world)
{
	if (!world->neighbours)
		world->neighbours = NEW(world->arena, struct neighbours);
	return world->neighbours;
}

/* The zeroed value of a new key. */
static void *entry_for(struct arena *arena, struct map *map, const char *key, size_t size)
{
	void **slot = map_slot_bytes(arena, map, key, strlen(key));
	if (!*slot)
		*slot = arena_alloc(arena, size);
	return *slot;
}

const struct domains *domains_of(struct world *world, const char *key)
{
	struct domains *domains =
		entry_for(world->arena, &neighbours_of(world)->domains, text_or(key, ""), sizeof(*domains));
	if (domains->of_node)
		return domains;
	struct arena scratch = {0};
	struct map numbers = {0};
	domains->of_node = NEW_ARRAY(world->arena, uint32_t, world->node_states.count);
	EACH(node_state, world->node_states) {
		const char *value = label_value(node_state->node->meta.labels, key);
		uint32_t *number = value ? entry_for(&scratch, &numbers, value, sizeof(*number)) : NULL;
		if (number && !*number)
			*number = (uint32_t)++domains->count;
		domains->of_node[node_state->index] = number ? *number : 0;
	}
	arena_release(&scratch);
	return domains;
}

static task_list without_gone(task_list *tasks)
{
	size_t kept = 0;
	EACH(task, *tasks)
		if (task->state != TASK_GONE)
			tasks->items[kept++] = task;
	tasks->count = kept;
	return *tasks;
}

static struct neighbours *caught_up(struct world *world)
{
	struct neighbours *neighbours = neighbours_of(world);
	while (neighbours->seen < world->ever_placed.count) {
		struct task *task = world->ever_placed.items[neighbours->seen++];
		PUSH(world->arena, neighbours->all, task);
		if (task->shape->spec->anti_affinity.count)
			PUSH(world->arena, neighbours->repellers, task);
	}
	return neighbours;
}

/* NULL if there are none. */
static task_list *labelled(struct world *world, const char *key, const char *value)
{
	struct label_index *index =
		entry_for(world->arena, &neighbours_of(world)->labels, key, sizeof(*index));
	while (index->seen < world->ever_placed.count) {
		struct task *task = world->ever_placed.items[index->seen++];
		const char *its = label_value(task->labels, key);
		task_list *tasks =
			its ? entry_for(world->arena, &index->by_value, its, sizeof(*tasks)) : NULL;
		if (tasks)
			PUSH(world->arena, *tasks, task);
	}
	return map_get(&index->by_value, value);
}

task_list placed_candidates(struct world *world, selector pods)
{
	task_list *fewest = &caught_up(world)->all;
	EACH_AT(requirement, pods) {
		if (!text_equal(requirement->operator_name, "In") || requirement->values.count != 1)
			continue;
		task_list *tasks = labelled(world, requirement->key, requirement->values.items[0]);
		if (!tasks)
			return (task_list){0};
		fewest = tasks->count < fewest->count ? tasks : fewest;
	}
	return without_gone(fewest);
}

task_list placed_repellers(struct world *world)
{
	return without_gone(&caught_up(world)->repellers);
}
