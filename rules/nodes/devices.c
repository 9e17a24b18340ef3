#include "rules/nodes/devices.h"

#include "core/base/text.h"

struct pool_state {
	int64_t generation, slices;
};

/* Names are unique within a pool, and pools within a driver. */
static const char *key_of(struct arena *arena, struct device_name name)
{
	return arena_printf(arena, "%s %s %s", name.driver, name.pool, text_or(name.device, ""));
}

static struct pool_state *pool_of(struct arena *scratch, struct map *pools,
                                  const struct device_slice *slice)
{
	const char *key = key_of(scratch, (struct device_name){slice->driver, slice->pool, NULL});
	struct pool_state *pool = map_get(pools, key);
	if (!pool) {
		pool = NEW(scratch, struct pool_state);
		map_put(scratch, pools, key, pool);
	}
	return pool;
}

bool unit_is_reached(const struct unit *unit, const struct node_state *node_state)
{
	const struct device *device = unit->device;
	return device->node_name ? text_equal(device->node_name, node_state->node->meta.name)
	                         : node_terms_hold(device->nodes, node_state);
}

static unit_list *shelf_for(struct inventory *inventory, const struct unit *unit)
{
	const struct world *world = inventory->world;
	const struct node_state *home = map_get(&world->nodes_by_name, unit->device->node_name);
	if (unit->device->node_name)
		return home ? &inventory->by_node[home->index] : NULL;
	EACH(node_state, world->node_states)
		if (unit_is_reached(unit, node_state))
			return &inventory->roaming;
	return NULL;
}

static void add_slice(struct inventory *inventory, const struct device_slice *slice,
                      const struct pool_state *pool, struct arena *scratch,
                      const struct map *holders)
{
	struct arena *arena = inventory->world->arena;
	EACH_AT(device, slice->devices) {
		struct device_name name = {slice->driver, slice->pool, device->name};
		struct unit *unit = NEW(arena, struct unit);
		*unit = (struct unit){.device = device,
		                      .slice = slice,
		                      .index = inventory->units.count,
		                      .claim = map_get(holders, key_of(scratch, name)),
		                      .is_in_partial_pool = pool->slices != slice->slices_in_pool};
		unit_list *shelf = shelf_for(inventory, unit);
		if (shelf) {
			PUSH(arena, *shelf, unit);
			PUSH(arena, inventory->units, unit);
		}
	}
}

static void add_units(struct inventory *inventory)
{
	const struct snapshot *snapshot = inventory->world->snapshot;
	struct arena scratch = {0};
	struct map pools = {0}, holders = {0};
	EACH_OBJECT(device_claim, claim, snapshot, KIND_DEVICE_CLAIM)
		EACH(name, claim->devices)
			map_put(&scratch, &holders, key_of(&scratch, name), claim);
	EACH_OBJECT(device_slice, slice, snapshot, KIND_DEVICE_SLICE) {
		struct pool_state *pool = pool_of(&scratch, &pools, slice);
		if (slice->generation > pool->generation)
			*pool = (struct pool_state){slice->generation, 0};
		pool->slices += slice->generation == pool->generation;
	}
	EACH_OBJECT(device_slice, slice, snapshot, KIND_DEVICE_SLICE) {
		const struct pool_state *pool = pool_of(&scratch, &pools, slice);
		if (slice->generation == pool->generation)
			add_slice(inventory, slice, pool, &scratch, &holders);
	}
	arena_release(&scratch);
}

static const struct device_claim *claim_of(const struct snapshot *snapshot, const struct pod *pod,
                                           const char *namespace, const struct claim_use *use)
{
	const char *name = use->claim || !pod ? use->claim : label_value(pod->made_claims, use->name);
	return AS(device_claim, snapshot_find(snapshot, KIND_DEVICE_CLAIM, namespace, name));
}

static void add_users(struct inventory *inventory)
{
	struct world *world = inventory->world;
	task_list placed = claimants(world);
	EACH(task, placed) {
		EACH_AT(use, task->shape->spec->device_claims) {
			const struct device_claim *claim =
				claim_of(world->snapshot, task->pod, task->job_state->namespace, use);
			if (!claim || !task->pod || !task->pod->node_name)
				continue;
			task_list *users = map_get_at(&inventory->users, claim);
			if (!users) {
				users = NEW(world->arena, task_list);
				map_put_at(world->arena, &inventory->users, claim, users);
			}
			PUSH(world->arena, *users, task);
		}
	}
}

struct inventory *inventory_of(struct world *world)
{
	struct inventory *inventory = map_get(&world->claims, "devices");
	if (inventory)
		return inventory;
	inventory = NEW(world->arena, struct inventory);
	inventory->world = world;
	inventory->by_node = NEW_ARRAY(world->arena, unit_list, world->node_states.count);
	add_units(inventory);
	add_users(inventory);
	map_put(world->arena, &world->claims, "devices", inventory);
	return inventory;
}

unit_list units_on(struct arena *arena, const struct inventory *inventory,
                   const struct node_state *node_state)
{
	unit_list units = inventory->by_node[node_state->index];
	/* With no spare room, a push copies the list and leaves the node's own alone. */
	units.capacity = units.count;
	EACH(unit, inventory->roaming)
		if (unit_is_reached(unit, node_state))
			PUSH(arena, units, unit);
	return units;
}

struct pod_claim pod_claim(const struct world *world, const struct task *task,
                           const struct claim_use *use)
{
	const char *namespace = task->job_state->namespace;
	const struct device_claim *claim =
		claim_of(world->snapshot, standing_pod(task), namespace, use);
	const struct device_claim *source =
		claim || use->claim
			? claim
			: AS(device_claim, snapshot_find(world->snapshot, KIND_DEVICE_CLAIM_TEMPLATE, namespace,
	                                         use->template));
	return (struct pod_claim){
		.named = use->claim ? (struct object_name){KIND_DEVICE_CLAIM, use->claim}
	                        : (struct object_name){KIND_DEVICE_CLAIM_TEMPLATE, use->template},
		.claim = claim,
		.spec = source ? source->spec : NULL,
		.is_shared = use->claim};
}

const struct task *claim_user(const struct inventory *inventory, const struct device_claim *claim)
{
	const task_list *users = map_get_at(&inventory->users, claim);
	for (size_t i = 0; users && i < users->count; i++)
		if (task_holds_room(users->items[i]) && !users->items[i]->was_evicted)
			return users->items[i];
	return NULL;
}

bool allocation_stands(const struct inventory *inventory, const struct device_claim *claim)
{
	if (!claim || !claim->is_allocated)
		return false;
	const task_list *users = map_get_at(&inventory->users, claim);
	if (users)
		return claim->consumers > users->count || claim_user(inventory, claim);
	/* The claim of a pod that has ended is freed, and a pod that waits is placed afresh. */
	const struct owner *owner = claim->meta.owner;
	const struct pod *pod = owner && text_equal(owner->kind, "Pod")
	                            ? AS(pod, snapshot_find(inventory->world->snapshot, KIND_POD,
	                                                    claim->meta.namespace, owner->name))
	                            : NULL;
	return !pod || (pod->node_name && pod->phase != POD_SUCCEEDED && pod->phase != POD_FAILED);
}
