#include "rules/nodes/device_obstacles.h"

bool devices_are_read(const struct world *world)
{
	return world->node_states.count && snapshot_covers(world->snapshot, KIND_DEVICE_SLICE, NULL) &&
	       snapshot_covers(world->snapshot, KIND_DEVICE_CLASS, NULL);
}

static bool any_suits(struct inventory *inventory, const struct device_request *request,
                      unit_list units)
{
	EACH_AT(option, request->options)
		EACH(unit, units)
			if (device_suits(inventory, option, unit))
				return true;
	return false;
}

/* NULL where there is nothing to allocate: the claim is unread, or has its devices. */
static const struct device_claim_spec *spec_to_allocate(struct world *world, struct pod_claim claim)
{
	return claim.is_shared && claim.claim && claim.claim->is_allocated &&
	               allocation_stands(inventory_of(world), claim.claim)
	           ? NULL
	           : claim.spec;
}

bool node_offers_devices(struct world *world, const struct task *task,
                         const struct node_state *node_state)
{
	struct inventory *inventory = inventory_of(world);
	struct arena scratch = {0};
	unit_list units = units_on(&scratch, inventory, node_state);
	bool offers = true;
	EACH_AT(use, task->shape->spec->device_claims) {
		const struct device_claim_spec *spec = spec_to_allocate(world, pod_claim(world, task, use));
		for (size_t i = 0; spec && i < spec->requests.count; i++)
			offers = offers && any_suits(inventory, &spec->requests.items[i], units);
	}
	arena_release(&scratch);
	return offers;
}

static struct device_obstacle find_missing(struct world *world, const struct task *task,
                                           struct pod_claim claim)
{
	const struct snapshot *snapshot = world->snapshot;
	const char *namespace = task->job_state->namespace;
	/* A pod needs its template only until its own claim has been made. */
	bool may_have_claim = !claim.is_shared && standing_pod(task) && task->pod->made_claims.count &&
	                      !snapshot_covers(snapshot, KIND_DEVICE_CLAIM, namespace);
	if (!claim.spec && !may_have_claim &&
	    snapshot_lacks(snapshot, claim.named.kind, namespace, claim.named.name))
		return (struct device_obstacle){
			.reason = DEVICE_OBJECT_MISSING, .object = claim.named, .claim = claim};
	if (claim.is_shared && claim.claim && claim.claim->meta.deleting)
		return (struct device_obstacle){
			.reason = DEVICE_CLAIM_DELETED, .object = claim.named, .claim = claim};
	const struct device_claim_spec *spec = spec_to_allocate(world, claim);
	/* The scheduler wants the class of every alternative, even of one that it would not take. */
	for (size_t i = 0; spec && i < spec->requests.count; i++)
		EACH_AT(option, spec->requests.items[i].options)
			if (snapshot_lacks(snapshot, KIND_DEVICE_CLASS, NULL, option->class_name))
				return (struct device_obstacle){.reason = DEVICE_OBJECT_MISSING,
				                                .object = {KIND_DEVICE_CLASS, option->class_name},
				                                .claim = claim,
				                                .option = option};
	return (struct device_obstacle){0};
}

/* A device that the scheduler is sure to try, since none on its node suits, and to fail on. */
static const struct unit *failing_unit(const struct node_query *query,
                                       const struct device_request *request)
{
	struct inventory *inventory = inventory_of(query->world);
	struct node_policy before = *query->policy;
	before.filters &= ~filter_bit(&device_filter);
	EACH(node_state, query->world->node_states) {
		unit_list units = inventory->by_node[node_state->index];
		EACH(unit, units) {
			if (device_match(inventory, request->options.items, unit) != MATCH_FAILS ||
			    allocation_stands(inventory, unit->claim))
				continue;
			if (!any_suits(inventory, request, units) &&
			    node_slots(node_state, query->task->shape, false) &&
			    !filter_against(&(struct node_query){query->world, &before, query->task},
			                    node_state))
				return unit;
			break;
		}
	}
	return NULL;
}

static bool any_node_would_do(struct world *world, const struct task *task,
                              bool ignores_constraints)
{
	bool fits = false;
	for (size_t i = 0; i < world->node_states.count && !fits; i++) {
		struct allocation allocation;
		allocation_open_empty(&allocation, world);
		allocation.ignores_constraints = ignores_constraints;
		fits = allocate_pod(&allocation, task, world->node_states.items[i]);
		allocation_close(&allocation);
	}
	return fits;
}

static struct device_obstacle find_unmatched(const struct node_query *query, struct pod_claim claim)
{
	struct world *world = query->world;
	struct inventory *inventory = inventory_of(world);
	const struct device_claim_spec *spec = spec_to_allocate(world, claim);
	struct device_obstacle found = {.object = claim.named, .claim = claim};
	for (size_t i = 0; spec && i < spec->requests.count && !found.reason; i++) {
		const struct device_request *request = &spec->requests.items[i];
		found.option = request->options.items;
		if (!any_suits(inventory, request, inventory->units))
			found.reason = DEVICE_UNMATCHED;
		else if (i == 0 && (found.unit = failing_unit(query, request)))
			found.reason = DEVICE_SELECTOR_FAILS;
	}
	if (!found.reason && spec && spec->constraints.count &&
	    !any_node_would_do(world, query->task, false) &&
	    any_node_would_do(world, query->task, true))
		found.reason = DEVICE_CONSTRAINT_UNMET;
	return found;
}

static struct device_obstacle find_obstacle(const struct node_query *query)
{
	struct world *world = query->world;
	const struct task *task = query->task;
	struct device_obstacle found = {0};
	EACH_AT(use, task->shape->spec->device_claims)
		if (!found.reason)
			found = find_missing(world, task, pod_claim(world, task, use));
	EACH_AT(use, task->shape->spec->device_claims)
		if (!found.reason && devices_are_read(world))
			found = find_unmatched(query, pod_claim(world, task, use));
	return found;
}

/* One for each node, and the same for all pods whose claims are alike. */
static size_t *shared_marks(struct world *world, const struct task *task)
{
	struct inventory *inventory = inventory_of(world);
	LIST(const void *) specs = {0};
	EACH_AT(use, task->shape->spec->device_claims) {
		if (use->claim || inventory->roaming.count)
			return NULL;
		PUSH(world->arena, specs, pod_claim(world, task, use).spec);
	}
	void **marks = map_slot_bytes(world->arena, &inventory->misfits, specs.items,
	                              specs.count * sizeof(void *));
	if (!*marks)
		*marks = NEW_ARRAY(world->arena, size_t, world->node_states.count);
	return *marks;
}

const struct device_obstacle *device_obstacle(const struct node_query *query)
{
	static const struct device_obstacle none;
	struct world *world = query->world;
	if (!query->task->shape->spec->device_claims.count)
		return &none;
	struct filter_inputs inputs = device_filter.inputs(query->task);
	const uint64_t key[] = {(uintptr_t)&none, (uintptr_t)query->task->shape, inputs.second,
	                        (uintptr_t)query->task->job_state->tenancy};
	struct device_obstacle *found = map_get_bytes(&world->claims, key, sizeof(key));
	if (found)
		return found;
	found = NEW(world->arena, struct device_obstacle);
	*map_slot_bytes(world->arena, &world->claims, arena_copy(world->arena, key, sizeof(key)),
	                sizeof(key)) = found;
	*found = find_obstacle(query);
	found->full_at = shared_marks(world, query->task);
	return found;
}

static const char *option_blind_spot(struct arena *arena, struct inventory *inventory,
                                     const struct device_option *option)
{
	EACH(unit, inventory->units) {
		enum device_match match = device_match(inventory, option, unit);
		if (match == MATCH_UNKNOWN || match == MATCH_FAILS)
			return arena_printf(
				arena,
				match == MATCH_FAILS ? "whether a selector of request \"%s\" is tried on a device "
									   "that it fails on (%s)"
									 : "a selector of request \"%s\" (%s)",
				option->name, deciding_selector(arena, inventory, option, unit).problem);
		if (match != MATCH_SUITS)
			continue;
		const struct device_taint_rule *rule =
			untolerated_rule(inventory, option, unit, ANSWER_UNKNOWN);
		if (rule)
			return arena_printf(arena, "the reach of DeviceTaintRule \"%s\"", rule->meta.name);
		if (unit->device->is_shareable || option->asks_for_capacity)
			return "the capacity that claims take of a device";
		if (unit->device->is_partition)
			return "the overlap between the partitions of a device";
		if (unit->is_in_partial_pool)
			return arena_printf(arena, "the use of pool \"%s\", of which slices are missing,",
			                    unit->slice->pool);
	}
	return NULL;
}

const char *device_blind_spot(struct arena *arena, struct world *world, const struct task *task)
{
	struct inventory *inventory = inventory_of(world);
	const char *spot = NULL;
	EACH_AT(use, task->shape->spec->device_claims) {
		if (!use->claim && !use->template)
			return "a claim in the form of Kubernetes 1.30 or older";
		const struct device_claim_spec *spec = spec_to_allocate(world, pod_claim(world, task, use));
		for (size_t i = 0; spec && i < spec->requests.count; i++)
			EACH_AT(option, spec->requests.items[i].options)
				spot = spot ? spot : option_blind_spot(arena, inventory, option);
	}
	return spot || !inventory->gave_up ? spot : "a choice among this many sets of devices";
}
