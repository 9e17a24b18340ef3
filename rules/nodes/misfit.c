#include "rules/nodes/misfit.h"

#include <math.h>

static void measure(struct misfit *misfit, const struct batch *batch, bool on_empty)
{
	misfit->task = batch->tasks.items[0];
	misfit->node_states = batch->node_states;
	misfit->wanted = batch->tasks.count;
	EACH(node_state, *batch->node_states) {
		misfit->nodes_with_room += node_slots(node_state, batch->shape, on_empty) > 0;
		if (misfit->dimension == NO_DIMENSION)
			continue;
		double room = fmax(0, node_room(node_state, misfit->dimension, on_empty));
		misfit->free += room;
		misfit->most_free = fmax(misfit->most_free, room);
	}
}

/* The dimension that alone allows the fewest pods. Of equals, a device, which comes last. */
static int tightest_dimension(const struct batch *batch, bool on_empty, double *fewest)
{
	int tightest = NO_DIMENSION;
	*fewest = INFINITY;
	EACH_AT(part, batch->shape->demand) {
		double slots = 0;
		EACH(node_state, *batch->node_states) {
			double room = node_room(node_state, part->dimension, on_empty) + EPSILON;
			slots += part->amount > 0 && room >= part->amount ? floor(room / part->amount) : 0;
		}
		bool is_short_device = part->dimension > DIM_PODS && slots < (double)batch->tasks.count;
		if (part->amount > 0 && (slots <= *fewest || (is_short_device && tightest <= DIM_PODS))) {
			*fewest = slots;
			tightest = part->dimension;
		}
	}
	return tightest;
}

static bool fails_alone(const struct packing *packing, const struct batch *batch,
                        struct misfit *misfit)
{
	struct attempt attempt = {.packing = *packing};
	size_t fitting = attempt_alone(&attempt, batch), slots = 0;
	if (fitting == batch->tasks.count)
		return false;
	EACH(node_state, *batch->node_states)
		slots += node_slots(node_state, batch->shape, packing->on_empty);
	double fewest;
	misfit->proven = true;
	misfit->fitting = fitting;
	if (slots < batch->tasks.count) {
		misfit->dimension = tightest_dimension(batch, packing->on_empty, &fewest);
		misfit->fitting = slots;
	} else {
		misfit->blocker = attempt.refused_by;
	}
	misfit->needed =
		demand_amount(batch->shape->demand, misfit->dimension) * (double)batch->tasks.count;
	measure(misfit, batch, packing->on_empty);
	return true;
}

bool ties_pods_together(const struct pod_spec *spec)
{
	return spec->affinity.count || spec->anti_affinity.count || spec->spreads.count ||
	       spec->host_ports.count;
}

/* Compares the pods' total with the room on every node that any of them matches. */
static void fail_jointly(const struct packing *packing, batch_list batches, struct misfit *misfit)
{
	struct vector needed = {0}, room = {0};
	bool *is_counted = NEW_ARRAY(packing->arena, bool, packing->world->node_states.count);
	bool independent = true;
	EACH_AT(batch, batches) {
		vector_add_demand(&needed, batch->shape->demand, (double)batch->tasks.count);
		independent = independent && !ties_pods_together(batch->shape->spec);
	}
	EACH_AT(batch, batches) {
		EACH(node_state, *batch->node_states) {
			if (is_counted[node_state->index])
				continue;
			is_counted[node_state->index] = true;
			EACH_DIMENSION(d, vector_keys(&needed))
				room.at[d] += fmax(0, node_room(node_state, d, packing->on_empty));
		}
	}
	double fewest;
	int short_overall = vector_first_above(&needed, &room);
	const struct batch *most = &batches.items[0], *least = &batches.items[batches.count - 1];
	misfit->jointly = true;
	misfit->proven = short_overall != NO_DIMENSION ||
	                 (independent && batches.count == 2 && least->tasks.count == 1);
	misfit->dimension = short_overall;
	if (short_overall == NO_DIMENSION && independent)
		misfit->dimension = tightest_dimension(least, packing->on_empty, &fewest);
	measure(misfit, most, packing->on_empty);
	misfit->fitting = misfit->wanted;
	if (misfit->dimension != NO_DIMENSION) {
		misfit->needed = needed.at[misfit->dimension];
		misfit->free = room.at[misfit->dimension];
	}
}

static bool clashes_with_all(batch_list rivals, const struct batch *batch)
{
	EACH_AT(rival, rivals)
		if (!ports_clash(rival->shape->spec, batch->shape->spec))
			return false;
	return batch->shape->spec->host_ports.count;
}

/* Pods of several roles that all take one host port each need a node to themselves. */
static bool lacks_ports(const struct packing *packing, batch_list batches, struct misfit *misfit)
{
	batch_list rivals = {0};
	struct map usable = {0};
	size_t pods = 0, node_states = 0;
	EACH_AT(batch, batches) {
		if (!(packing->policy->filters & filter_bit(&host_port_filter)) ||
		    !clashes_with_all(rivals, batch))
			continue;
		PUSH(packing->arena, rivals, *batch);
		pods += batch->tasks.count;
		EACH(node_state, *batch->node_states) {
			if (map_get_at(&usable, node_state) ||
			    !host_port_filter.has_room(packing, batch->tasks.items[0], node_state) ||
			    !node_slots(node_state, batch->shape, packing->on_empty))
				continue;
			map_put_at(packing->arena, &usable, node_state, node_state);
			node_states++;
		}
	}
	if (!rivals.count || pods <= node_states)
		return false;
	measure(misfit, rivals.items, packing->on_empty);
	misfit->proven = misfit->jointly = true;
	misfit->blocker.filter = &host_port_filter;
	misfit->wanted = pods;
	misfit->fitting = node_states;
	return true;
}

static bool find_shortage(struct packing packing, task_list tasks, struct misfit *misfit)
{
	batch_list batches = batches_of(&packing, tasks);
	if (!batches.items || packing_exists(&packing, batches))
		return false;
	packing.siblings = tasks;
	EACH_AT(batch, batches)
		if (fails_alone(&packing, batch, misfit))
			return true;
	if (!lacks_ports(&packing, batches, misfit))
		fail_jointly(&packing, batches, misfit);
	return true;
}

static bool matches_nothing(struct packing packing, task_list tasks, struct misfit *misfit)
{
	packing.siblings = tasks;
	batch_list batches = batches_of(&packing, tasks);
	EACH_AT(batch, batches) {
		constraint_list constraints = constraints_for(&packing, batch->tasks.items[0]);
		const struct constraint *against = NULL;
		size_t refused = 0;
		while (refused < batch->node_states->count &&
		       (against = constraint_against(constraints, batch->node_states->items[refused])))
			refused++;
		if (refused < batch->node_states->count)
			continue;
		misfit->proven = true;
		if (against)
			misfit->blocker = (struct blocker){against->filter, against->key};
		measure(misfit, batch, true);
		return true;
	}
	return false;
}

static struct misfit search(struct arena *arena, struct world *world,
                            const struct node_policy *policy, task_list pending, task_list whole)
{
	struct packing empty = {.arena = arena, .world = world, .policy = policy, .on_empty = true};
	struct packing now = {.arena = arena, .world = world, .policy = policy};
	struct misfit misfit = {.dimension = NO_DIMENSION}, full = misfit;
	if (!find_shortage(now, pending, &full))
		return misfit;
	if (matches_nothing(empty, pending, &misfit)) {
		misfit.reason = MISFIT_NO_MATCH;
		return misfit;
	}
	if (find_shortage(empty, whole, &misfit)) {
		misfit.reason = MISFIT_TOO_SMALL;
		return misfit;
	}
	full.reason = MISFIT_FULL;
	return full;
}

struct misfit find_misfit(struct world *world, const struct node_policy *policy, task_list pending,
                          task_list whole)
{
	struct arena scratch = {0};
	struct misfit misfit = search(&scratch, world, policy, pending, whole);
	arena_release(&scratch);
	return misfit;
}
