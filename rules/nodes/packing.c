#include "rules/nodes/packing.h"

#include <math.h>

/* Domains to try for pods that must stay together. Those without the room are never tried. */
enum { MOST_DOMAINS = 16 };

batch_list batches_of(const struct packing *packing, task_list tasks)
{
	batch_list batches = {0};
	EACH(task, tasks) {
		struct batch *batch = NULL;
		EACH_AT(known, batches) {
			const struct role *role = known->tasks.items[0]->role;
			if (role == task->role && (role || known->shape == task->shape))
				batch = known;
		}
		if (!batch) {
			const node_state_list *node_states =
				matching_nodes(&(struct node_query){packing->world, packing->policy, task});
			PUSH(packing->arena, batches,
			     (struct batch){.shape = task->shape, .node_states = node_states});
			batch = &batches.items[batches.count - 1];
		}
		PUSH(packing->arena, batch->tasks, task);
	}
	return batches;
}

double node_room(const struct node_state *node_state, int dimension, bool on_empty)
{
	return node_state->allocatable.at[dimension] - node_state->trial.at[dimension] -
	       (on_empty ? 0 : node_state->used.at[dimension]);
}

size_t node_slots(const struct node_state *node_state, const struct pod_shape *shape, bool on_empty)
{
	double slots = INT32_MAX;
	for (size_t i = shape->demand.count; i--;) {
		const struct demand_part *part = &shape->demand.items[i];
		if (part->amount <= 0)
			continue;
		double room = node_room(node_state, part->dimension, on_empty) + EPSILON;
		if (room < part->amount)
			return 0;
		slots = LESSER(slots, room / part->amount);
	}
	return (size_t)slots;
}

bool node_takes(struct attempt *attempt, const struct task *task, constraint_list constraints,
                const struct node_state *node_state)
{
	if (!node_slots(node_state, task->shape, attempt->packing.on_empty))
		return false;
	const struct constraint *against = constraint_against(constraints, node_state);
	if (against) {
		attempt->refused_by = (struct blocker){against->filter, against->key};
		return false;
	}
	EACH_FILTER(filter, attempt->packing.policy) {
		if (!filter->has_room || filter->has_room(&attempt->packing, task, node_state))
			continue;
		/* A constraint says more, so it is the one to name. */
		if (!attempt->refused_by.filter)
			attempt->refused_by.filter = filter;
		return false;
	}
	return true;
}

static void put_on_trial(struct attempt *attempt, struct task *task, struct node_state *node_state,
                         constraint_list constraints)
{
	task->trial_node = node_state;
	vector_add_demand(&node_state->trial, task->shape->demand, 1);
	constraints_note_placed(attempt->packing.arena, constraints, node_state);
	PUSH(attempt->packing.arena, attempt->packing.on_trial, task);
}

static void undo_to(struct attempt *attempt, size_t kept)
{
	while (attempt->packing.on_trial.count > kept) {
		struct task *task = attempt->packing.on_trial.items[--attempt->packing.on_trial.count];
		vector_add_demand(&task->trial_node->trial, task->shape->demand, -1);
		task->trial_node = NULL;
	}
}

/* Several passes, since a spread constraint reopens a node once the others have caught up. */
static size_t fill(struct attempt *attempt, const struct batch *batch, node_state_list node_states,
                   constraint_list constraints)
{
	size_t placed = 0, before;
	do {
		before = placed;
		for (size_t i = 0; i < node_states.count && placed < batch->tasks.count; i++)
			while (placed < batch->tasks.count &&
			       node_takes(attempt, batch->tasks.items[0], constraints, node_states.items[i]))
				put_on_trial(attempt, batch->tasks.items[placed++], node_states.items[i],
				             constraints);
	} while (placed > before && placed < batch->tasks.count && batch->shape->spec->spreads.count);
	return placed;
}

struct domain {
	node_state_list node_states;
	size_t slots, order;
};

static int by_falling_slots(const void *left, const void *right)
{
	const struct domain *a = *(struct domain *const *)left, *b = *(struct domain *const *)right;
	return a->slots != b->slots ? COMPARE(b->slots, a->slots) : COMPARE(a->order, b->order);
}

/* Leaves the pods placed only if they all fit in one domain; returns the most that did. */
static size_t fill_one_domain(struct attempt *attempt, const struct batch *batch,
                              node_state_list node_states, const char *key)
{
	struct arena *arena = attempt->packing.arena;
	struct map by_name = {0};
	LIST(struct domain *) domains = {0};
	EACH(node_state, node_states) {
		const char *name = label_value(node_state->node->meta.labels, key);
		struct domain *domain = map_get(&by_name, name);
		if (name && !domain) {
			domain = NEW(arena, struct domain);
			domain->order = domains.count;
			map_put(arena, &by_name, name, domain);
			PUSH(arena, domains, domain);
		}
		if (domain) {
			PUSH(arena, domain->node_states, node_state);
			domain->slots += node_slots(node_state, batch->shape, attempt->packing.on_empty);
		}
	}
	SORT(domains, by_falling_slots);
	size_t kept = attempt->packing.on_trial.count, most = 0;
	for (size_t i = 0; i < LESSER(domains.count, MOST_DOMAINS) && domains.items[i]->slots > most;
	     i++) {
		constraint_list constraints = constraints_for(&attempt->packing, batch->tasks.items[0]);
		size_t placed = fill(attempt, batch, domains.items[i]->node_states, constraints);
		if (placed == batch->tasks.count)
			return placed;
		most = GREATER(most, placed);
		undo_to(attempt, kept);
	}
	return most;
}

/* Of each resource, the most that one node of a list has free. Only a vacancy can raise it. */
struct most_free {
	struct vector amounts;
	size_t vacancies;
};

static void measure_most_free(struct world *world, const node_state_list *node_states,
                              struct most_free *most)
{
	*most = (struct most_free){.vacancies = world->vacancies};
	EACH(node_state, *node_states)
		EACH_DIMENSION(d, vector_keys(&node_state->allocatable))
			most->amounts.at[d] = GREATER(most->amounts.at[d],
			                              node_state->allocatable.at[d] - node_state->used.at[d]);
}

/* On a full cluster, this spares each waiting job its own walk over the nodes. */
bool any_has_room(const struct packing *packing, const struct batch *batch)
{
	struct world *world = packing->world;
	struct most_free *most = map_get_at(&world->most_free, batch->node_states);
	bool is_current = most && most->vacancies == world->vacancies;
	EACH_AT(part, batch->shape->demand)
		if (is_current && !packing->on_empty &&
		    part->amount > most->amounts.at[part->dimension] + EPSILON)
			return false;
	EACH(node_state, *batch->node_states)
		if (node_slots(node_state, batch->shape, packing->on_empty))
			return true;
	if (!most) {
		most = NEW(world->arena, struct most_free);
		map_put_at(world->arena, &world->most_free, batch->node_states, most);
	}
	if (!is_current)
		measure_most_free(world, batch->node_states, most);
	return false;
}

static size_t place_batch(struct attempt *attempt, const struct batch *batch,
                          node_state_list node_states)
{
	if (!any_has_room(&attempt->packing, batch))
		return 0;
	constraint_list constraints = constraints_for(&attempt->packing, batch->tasks.items[0]);
	const char *key = constraints_open_key(constraints);
	if (!key)
		return fill(attempt, batch, node_states, constraints);
	EACH_AT(constraint, constraints)
		if (constraint->key == key &&
		    (node_states.count != 1 || !label_value(node_states.items[0]->node->meta.labels, key)))
			attempt->refused_by = (struct blocker){constraint->filter, key};
	return fill_one_domain(attempt, batch, node_states, key);
}

size_t attempt_alone(struct attempt *attempt, const struct batch *batch)
{
	size_t placed =
		batch->node_states->count ? place_batch(attempt, batch, *batch->node_states) : 0;
	undo_to(attempt, 0);
	return placed;
}

static int by_falling_count(const void *left, const void *right)
{
	const struct batch *a = left, *b = right;
	return COMPARE(b->tasks.count, a->tasks.count);
}

struct costed_node {
	struct node_state *node_state;
	size_t cost, order;
};

static int by_cost(const void *left, const void *right)
{
	const struct costed_node *a = left, *b = right;
	return a->cost != b->cost ? COMPARE(a->cost, b->cost) : COMPARE(a->order, b->order);
}

/* The batch's nodes, first those where one of its pods takes the fewest slots from `other`. */
static node_state_list nodes_sparing(const struct packing *packing, const struct batch *batch,
                                     const struct batch *other)
{
	LIST(struct costed_node) costed = {0};
	const struct node_query others = {packing->world, packing->policy, other->tasks.items[0]};
	EACH(node_state, *batch->node_states) {
		size_t cost = 0;
		if (!filter_against(&others, node_state)) {
			cost = node_slots(node_state, other->shape, packing->on_empty);
			vector_add_demand(&node_state->trial, batch->shape->demand, 1);
			cost -= node_slots(node_state, other->shape, packing->on_empty);
			vector_add_demand(&node_state->trial, batch->shape->demand, -1);
		}
		PUSH(packing->arena, costed, (struct costed_node){node_state, cost, costed.count});
	}
	SORT(costed, by_cost);
	node_state_list node_states = {0};
	EACH_AT(entry, costed)
		PUSH(packing->arena, node_states, entry->node_state);
	return node_states;
}

/*
 * First the most numerous pods; if the rest then do not fit, the rest first, where they cost
 * least. For one launcher and its workers, with no constraints between pods, that is exact.
 */
static bool pack(struct attempt *attempt, batch_list batches)
{
	EACH_AT(batch, batches)
		if (!batch->node_states->count)
			return false;
	SORT(batches, by_falling_count);
	size_t done = 0;
	while (done < batches.count &&
	       place_batch(attempt, &batches.items[done], *batches.items[done].node_states) ==
	           batches.items[done].tasks.count)
		done++;
	if (done == batches.count)
		return true;
	undo_to(attempt, 0);
	if (!done && !batches.items[0].shape->spec->affinity.count)
		return false;
	for (size_t i = batches.count; i--;) {
		const struct batch *batch = &batches.items[i];
		node_state_list node_states =
			i ? nodes_sparing(&attempt->packing, batch, batches.items) : *batch->node_states;
		if (place_batch(attempt, batch, node_states) < batch->tasks.count) {
			undo_to(attempt, 0);
			return false;
		}
	}
	return true;
}

bool packing_exists(const struct packing *packing, batch_list batches)
{
	struct attempt attempt = {.packing = *packing};
	bool exists = pack(&attempt, batches);
	undo_to(&attempt, 0);
	return exists;
}

static bool pack_tasks(struct attempt *attempt, task_list tasks)
{
	const struct packing *packing = &attempt->packing;
	const struct pod_shape *tested = NULL;
	EACH(task, tasks) {
		if (task->shape != tested &&
		    missing_object(&(struct node_query){packing->world, packing->policy, task}).filter)
			return false;
		tested = task->shape;
	}
	return pack(attempt, batches_of(packing, tasks));
}

placement_list find_placements(struct arena *arena, struct world *world,
                               const struct node_policy *policy, task_list tasks)
{
	struct attempt attempt = {.packing = {.arena = arena, .world = world, .policy = policy}};
	placement_list placements = {0};
	if (pack_tasks(&attempt, tasks))
		EACH(task, tasks)
			PUSH(arena, placements, (struct placement){task, task->trial_node});
	undo_to(&attempt, 0);
	return placements;
}

bool place_together(struct world *world, const struct node_policy *policy, task_list tasks)
{
	struct arena scratch = {0};
	struct attempt attempt = {.packing = {.arena = &scratch, .world = world, .policy = policy}};
	bool packed = pack_tasks(&attempt, tasks);
	EACH(task, attempt.packing.on_trial)
		world_bind(world, task, task->trial_node);
	undo_to(&attempt, 0);
	arena_release(&scratch);
	return packed;
}

bool place_one(struct world *world, const struct node_policy *policy, struct task *task)
{
	return place_together(world, policy, (task_list){&task, 1, 1});
}
