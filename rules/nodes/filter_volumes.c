/* The filters on PersistentVolumeClaims. */

#include "rules/nodes/volumes.h"

static struct object_name missing_claim(const struct node_query *query)
{
	const char *namespace = query->task->job_state->namespace;
	EACH(name, query->task->shape->spec->claims) {
		const struct snapshot *snapshot = query->world->snapshot;
		const struct object *claim = snapshot_find(snapshot, KIND_CLAIM, namespace, name);
		if (claim ? claim->deleting : snapshot_lacks(snapshot, KIND_CLAIM, namespace, name))
			return (struct object_name){KIND_CLAIM, name};
	}
	return (struct object_name){0};
}

const struct node_filter claim_filter = {
	.key = "claim",
	.cause = CAUSE_VOLUME_MISSING,
	.lacks = missing_claim,
};

const struct binding *stopping_binding(struct world *world, const struct task *task)
{
	binding_list bindings = bindings_of(world, task);
	EACH(binding, bindings)
		if (binding_stops_pod(binding))
			return binding;
	return NULL;
}

static struct object_name unbound_claim(const struct node_query *query)
{
	const struct binding *binding = stopping_binding(query->world, query->task);
	if (binding && binding->state == BINDING_CLAIM_DELETED && !binding->is_per_pod)
		return (struct object_name){0};
	if (binding && binding->state == BINDING_CLASS_MISSING)
		return (struct object_name){KIND_STORAGE_CLASS, binding->class_name};
	return (struct object_name){KIND_CLAIM, binding ? binding->name : NULL};
}

const struct node_filter binding_filter = {
	.key = "volume binding",
	.cause = CAUSE_VOLUME_UNBOUND,
	.lacks = unbound_claim,
};

static bool reaches_volumes(const struct node_query *query, const struct node_state *node_state)
{
	binding_list bindings = bindings_of(query->world, query->task);
	EACH(binding, bindings)
		if (!binding_allows(binding, node_state))
			return false;
	return true;
}

static struct filter_inputs volume_claims(const struct task *task)
{
	const struct pod_spec *spec = task->shape->spec;
	if (spec->own_claims.count && standing_pod(task))
		return (struct filter_inputs){(uintptr_t)task->pod, 0};
	if (!task_has_volumes(task))
		return (struct filter_inputs){0};
	const void *claims = spec->own_claims.count ? (const void *)spec : spec->claims.items;
	return (struct filter_inputs){(uintptr_t)claims, (uintptr_t)task->job_state->tenancy};
}

const struct node_filter volume_filter = {
	.key = "volumes",
	.cause = CAUSE_VOLUME_CONFLICT,
	.suits = reaches_volumes,
	.inputs = volume_claims,
};

static bool is_on(const struct task *task, const struct node_state *node_state)
{
	EACH(other, node_state->tasks)
		if (other == task)
			return true;
	return false;
}

/* Preemption does free such a claim, so a pod that was taken off this node does not count. */
static bool is_in_use(const struct packing *packing, const struct claim *claim,
                      const struct node_state *node_state)
{
	EACH(other, packing->on_trial)
		if (task_mounts(other, claim))
			return true;
	task_list others = packing->on_empty ? (task_list){0} : claimants(packing->world);
	EACH(other, others)
		if (other->node_state && task_mounts(other, claim) &&
		    (other->node_state->index != node_state->index || is_on(other, node_state)))
			return true;
	return false;
}

/* The volumes that first consumers have been given, by volume and by binding. */
struct handout {
	struct arena arena;
	struct map taken, given;
};

static bool hand_out(struct handout *handout, const struct binding *binding,
                     const struct node_state *node_state)
{
	if (binding->state != BINDING_FIRST_CONSUMER)
		return true;
	const struct volume *given = binding->is_per_pod ? NULL : map_get_at(&handout->given, binding);
	if (given)
		return volume_is_reached(given, node_state);
	EACH(volume, binding->candidates) {
		if (map_get_at(&handout->taken, volume) || !node_terms_hold(volume->nodes, node_state))
			continue;
		map_put_at(&handout->arena, &handout->taken, volume, binding);
		map_put_at(&handout->arena, &handout->given, binding, volume);
		return true;
	}
	return binding_can_provision(binding, node_state);
}

static bool hand_out_all(struct handout *handout, struct world *world, struct placement placement)
{
	binding_list bindings = bindings_of(world, placement.task);
	bool has_all = true;
	EACH(binding, bindings)
		has_all = hand_out(handout, binding, placement.node_state) && has_all;
	return has_all;
}

static bool volumes_are_free(const struct packing *packing, const struct task *task,
                             const struct node_state *node_state)
{
	binding_list bindings = bindings_of(packing->world, task);
	bool takes_static_volume = false;
	EACH(binding, bindings) {
		if (binding_is_for_one_pod(binding) && is_in_use(packing, binding->claim, node_state))
			return false;
		takes_static_volume |=
			binding->state == BINDING_FIRST_CONSUMER && binding->candidates.count;
	}
	if (!takes_static_volume)
		return true;
	struct handout handout = {0};
	placement_list placed = placed_claimants(&handout.arena, packing, NULL);
	EACH(other, placed)
		hand_out_all(&handout, packing->world, other);
	bool has_all = hand_out_all(&handout, packing->world, (struct placement){task, node_state});
	arena_release(&handout.arena);
	return has_all;
}

const struct node_filter free_volume_filter = {
	.key = "a volume",
	.cause = CAUSE_VOLUME_CONFLICT,
	.cleared_by = CLEARED_BY_EVICTION,
	.has_room = volumes_are_free,
};
