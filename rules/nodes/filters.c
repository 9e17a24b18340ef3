#include "rules/nodes/filters.h"

const struct node_filter *const node_filters[] = {
	&claim_filter,
	&binding_filter,
	&device_claim_filter,
	&device_match_filter,
	&scope_filter,
	&resource_filter,
	&device_filter,
	&selector_filter,
	&node_group_filter,
	&cordon_filter,
	&taint_filter,
	&volume_filter,
	&pod_affinity_filter,
	&pod_anti_affinity_filter,
	&spread_filter,
	&host_port_filter,
	&free_volume_filter,
	&free_device_filter,
	NULL,
};

uint64_t filter_bit(const struct node_filter *filter)
{
	for (size_t i = 0; node_filters[i]; i++)
		if (node_filters[i] == filter)
			return BIT(i);
	return 0;
}

bool sees_bound_pods(const struct packing *packing, const struct node_filter *filter)
{
	return !packing->on_empty || filter->cleared_by != CLEARED_BY_EVICTION;
}

struct missing_object missing_object(const struct node_query *query)
{
	EACH_FILTER(filter, query->policy) {
		struct object_name object = filter->lacks ? filter->lacks(query) : (struct object_name){0};
		if (object.name)
			return (struct missing_object){filter, object};
	}
	return (struct missing_object){0};
}

const struct node_filter *filter_against(const struct node_query *query,
                                         const struct node_state *node_state)
{
	EACH_FILTER(filter, query->policy)
		if (filter->suits && !filter->suits(query, node_state))
			return filter;
	return NULL;
}

static const node_state_list *find_matching_nodes(const struct node_query *query)
{
	struct pool *pool = &query->world->pool;
	struct arena scratch = {0};
	node_state_list found = {0};
	const node_state_list *within = query->policy->within;
	node_state_list candidates = within ? *within : query->world->node_states;
	EACH(node_state, candidates)
		if (!filter_against(query, node_state))
			PUSH(&scratch, found, node_state);
	found.items = (void *)pool_bytes(pool, found.items, found.count * sizeof(void *));
	arena_release(&scratch);
	return pool_bytes(pool, &found, sizeof(found));
}

const node_state_list *matching_nodes(const struct node_query *query)
{
	struct world *world = query->world;
	struct {
		struct node_policy policy;
		struct filter_inputs inputs[ARRAY_SIZE(node_filters)];
	} key = {.policy = *query->policy};
	size_t count = 0;
	EACH_FILTER(filter, query->policy)
		if (filter->inputs)
			key.inputs[count++] = filter->inputs(query->task);
	size_t size = sizeof(key.policy) + count * sizeof(key.inputs[0]);
	const node_state_list *node_states = map_get_bytes(&world->candidates, &key, size);
	if (!node_states) {
		node_states = find_matching_nodes(query);
		*map_slot_bytes(world->arena, &world->candidates, arena_copy(world->arena, &key, size),
		                size) = (void *)node_states;
	}
	return node_states;
}
