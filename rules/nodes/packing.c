#include "rules/nodes/packing.h"

#include <math.h>

#include "core/text.h"

/* Domains to try for pods that must stay together. Those without the room are never tried. */
enum { MOST_DOMAINS = 16 };

batch_list batches_of(const struct surroundings *surroundings, task_list tasks)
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
			const host_list *hosts =
				matching_hosts(surroundings->world, surroundings->policy, task->shape);
			PUSH(surroundings->arena, batches,
			     (struct batch){.shape = task->shape, .hosts = hosts});
			batch = &batches.items[batches.count - 1];
		}
		PUSH(surroundings->arena, batch->tasks, task);
	}
	return batches;
}

double host_room(const struct host *host, int dimension, bool on_empty)
{
	return host->allocatable.at[dimension] - host->trial.at[dimension] -
	       (on_empty ? 0 : host->used.at[dimension]);
}

size_t host_slots(const struct host *host, const struct pod_shape *shape, bool on_empty)
{
	double slots = INT32_MAX;
	for (size_t i = shape->demand.count; i--;) {
		const struct demand_part *part = &shape->demand.items[i];
		if (part->amount <= 0)
			continue;
		double room = host_room(host, part->dimension, on_empty) + EPSILON;
		if (room < part->amount)
			return 0;
		slots = LESSER(slots, room / part->amount);
	}
	return (size_t)slots;
}

bool ports_clash(const struct pod_spec *a, const struct pod_spec *b)
{
	EACH_AT(mine, a->host_ports)
		EACH_AT(theirs, b->host_ports)
			if (mine->number == theirs->number && text_equal(mine->protocol, theirs->protocol) &&
			    (text_equal(mine->address, theirs->address) ||
			     text_equal(mine->address, "0.0.0.0") || text_equal(theirs->address, "0.0.0.0")))
				return true;
	return false;
}

bool port_is_taken(const struct attempt *attempt, const struct host *host,
                   const struct pod_spec *spec)
{
	if (!spec->host_ports.count || !(attempt->surroundings.policy->filters & FILTER_PORTS))
		return false;
	EACH(task, attempt->surroundings.on_trial)
		if (task->trial_host == host && ports_clash(spec, task->shape->spec))
			return true;
	EACH(task, host->tasks)
		if (!attempt->surroundings.on_empty && ports_clash(spec, task->shape->spec))
			return true;
	return false;
}

static bool takes_one(struct attempt *attempt, const struct batch *batch,
                      constraint_list constraints, const struct host *host)
{
	if (!host_slots(host, batch->shape, attempt->surroundings.on_empty))
		return false;
	const struct constraint *against = constraint_against(constraints, host);
	bool port_taken = !against && port_is_taken(attempt, host, batch->shape->spec);
	attempt->refused_by = against ? against : attempt->refused_by;
	attempt->port_was_taken |= port_taken;
	return !against && !port_taken;
}

static void put_on_trial(struct attempt *attempt, struct task *task, struct host *host,
                         constraint_list constraints)
{
	task->trial_host = host;
	vector_add_demand(&host->trial, task->shape->demand, 1);
	constraints_note_placed(attempt->surroundings.arena, constraints, host);
	PUSH(attempt->surroundings.arena, attempt->surroundings.on_trial, task);
}

static void undo_to(struct attempt *attempt, size_t kept)
{
	while (attempt->surroundings.on_trial.count > kept) {
		struct task *task =
			attempt->surroundings.on_trial.items[--attempt->surroundings.on_trial.count];
		vector_add_demand(&task->trial_host->trial, task->shape->demand, -1);
		task->trial_host = NULL;
	}
}

/* Several passes, since a spread constraint reopens a node once the others have caught up. */
static size_t fill(struct attempt *attempt, const struct batch *batch, host_list hosts,
                   constraint_list constraints)
{
	size_t placed = 0, before;
	do {
		before = placed;
		for (size_t i = 0; i < hosts.count && placed < batch->tasks.count; i++)
			while (placed < batch->tasks.count &&
			       takes_one(attempt, batch, constraints, hosts.items[i]))
				put_on_trial(attempt, batch->tasks.items[placed++], hosts.items[i], constraints);
	} while (placed > before && placed < batch->tasks.count && batch->shape->spec->spreads.count);
	return placed;
}

struct domain {
	host_list hosts;
	size_t slots, order;
};

static int by_falling_slots(const void *left, const void *right)
{
	const struct domain *a = *(struct domain *const *)left, *b = *(struct domain *const *)right;
	return a->slots != b->slots ? COMPARE(b->slots, a->slots) : COMPARE(a->order, b->order);
}

/* Leaves the pods placed only if they all fit in one domain; returns the most that did. */
static size_t fill_one_domain(struct attempt *attempt, const struct batch *batch, host_list hosts,
                              const char *key)
{
	struct arena *arena = attempt->surroundings.arena;
	struct map by_name = {0};
	LIST(struct domain *) domains = {0};
	EACH(host, hosts) {
		const char *name = label_value(host->node->meta.labels, key);
		struct domain *domain = map_get(&by_name, name);
		if (name && !domain) {
			domain = NEW(arena, struct domain);
			domain->order = domains.count;
			map_put(arena, &by_name, name, domain);
			PUSH(arena, domains, domain);
		}
		if (domain) {
			PUSH(arena, domain->hosts, host);
			domain->slots += host_slots(host, batch->shape, attempt->surroundings.on_empty);
		}
	}
	SORT(domains, by_falling_slots);
	size_t kept = attempt->surroundings.on_trial.count, most = 0;
	for (size_t i = 0; i < LESSER(domains.count, MOST_DOMAINS) && domains.items[i]->slots > most;
	     i++) {
		constraint_list constraints =
			constraints_for(&attempt->surroundings, batch->tasks.items[0]);
		size_t placed = fill(attempt, batch, domains.items[i]->hosts, constraints);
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

static void measure_most_free(struct world *world, const host_list *hosts, struct most_free *most)
{
	*most = (struct most_free){.vacancies = world->vacancies};
	EACH(host, *hosts)
		EACH_DIMENSION(d, vector_keys(&host->allocatable))
			most->amounts.at[d] =
				GREATER(most->amounts.at[d], host->allocatable.at[d] - host->used.at[d]);
}

/* On a full cluster, this spares each waiting job its own walk over the nodes. */
static bool any_has_room(const struct surroundings *surroundings, const struct batch *batch)
{
	struct world *world = surroundings->world;
	struct most_free *most = map_get_at(&world->most_free, batch->hosts);
	bool is_current = most && most->vacancies == world->vacancies;
	EACH_AT(part, batch->shape->demand)
		if (is_current && !surroundings->on_empty &&
		    part->amount > most->amounts.at[part->dimension] + EPSILON)
			return false;
	EACH(host, *batch->hosts)
		if (host_slots(host, batch->shape, surroundings->on_empty))
			return true;
	if (!most) {
		most = NEW(world->arena, struct most_free);
		map_put_at(world->arena, &world->most_free, batch->hosts, most);
	}
	if (!is_current)
		measure_most_free(world, batch->hosts, most);
	return false;
}

static size_t place_batch(struct attempt *attempt, const struct batch *batch, host_list hosts)
{
	if (!any_has_room(&attempt->surroundings, batch))
		return 0;
	constraint_list constraints = constraints_for(&attempt->surroundings, batch->tasks.items[0]);
	const char *key = constraints_open_key(constraints);
	if (!key)
		return fill(attempt, batch, hosts, constraints);
	EACH_AT(constraint, constraints)
		if (constraint->key == key &&
		    (hosts.count != 1 || !label_value(hosts.items[0]->node->meta.labels, key)))
			attempt->refused_by = constraint;
	return fill_one_domain(attempt, batch, hosts, key);
}

size_t attempt_alone(struct attempt *attempt, const struct batch *batch)
{
	size_t placed = batch->hosts->count ? place_batch(attempt, batch, *batch->hosts) : 0;
	undo_to(attempt, 0);
	return placed;
}

static int by_falling_count(const void *left, const void *right)
{
	const struct batch *a = left, *b = right;
	return COMPARE(b->tasks.count, a->tasks.count);
}

struct costed_host {
	struct host *host;
	size_t cost, order;
};

static int by_cost(const void *left, const void *right)
{
	const struct costed_host *a = left, *b = right;
	return a->cost != b->cost ? COMPARE(a->cost, b->cost) : COMPARE(a->order, b->order);
}

/* The batch's nodes, first those where one of its pods takes the fewest slots from `other`. */
static host_list hosts_sparing(const struct surroundings *surroundings, const struct batch *batch,
                               const struct batch *other)
{
	LIST(struct costed_host) costed = {0};
	EACH(host, *batch->hosts) {
		size_t cost = 0;
		if (host_mismatch(surroundings->policy, host, other->shape) == HOST_MATCHES) {
			cost = host_slots(host, other->shape, surroundings->on_empty);
			vector_add_demand(&host->trial, batch->shape->demand, 1);
			cost -= host_slots(host, other->shape, surroundings->on_empty);
			vector_add_demand(&host->trial, batch->shape->demand, -1);
		}
		PUSH(surroundings->arena, costed, (struct costed_host){host, cost, costed.count});
	}
	SORT(costed, by_cost);
	host_list hosts = {0};
	EACH_AT(entry, costed)
		PUSH(surroundings->arena, hosts, entry->host);
	return hosts;
}

/*
 * First the most numerous pods; if the rest then do not fit, the rest first, where they cost
 * least. For one launcher and its workers, with no constraints between pods, that is exact.
 */
static bool pack(struct attempt *attempt, batch_list batches)
{
	EACH_AT(batch, batches)
		if (!batch->hosts->count)
			return false;
	SORT(batches, by_falling_count);
	size_t done = 0;
	while (done < batches.count &&
	       place_batch(attempt, &batches.items[done], *batches.items[done].hosts) ==
	           batches.items[done].tasks.count)
		done++;
	if (done == batches.count)
		return true;
	undo_to(attempt, 0);
	if (!done && !batches.items[0].shape->spec->affinity.count)
		return false;
	for (size_t i = batches.count; i--;) {
		const struct batch *batch = &batches.items[i];
		host_list hosts =
			i ? hosts_sparing(&attempt->surroundings, batch, batches.items) : *batch->hosts;
		if (place_batch(attempt, batch, hosts) < batch->tasks.count) {
			undo_to(attempt, 0);
			return false;
		}
	}
	return true;
}

bool packing_exists(const struct surroundings *surroundings, batch_list batches)
{
	struct attempt attempt = {.surroundings = *surroundings};
	bool exists = pack(&attempt, batches);
	undo_to(&attempt, 0);
	return exists;
}

bool place_together(struct world *world, const struct node_policy *policy, task_list tasks)
{
	EACH(task, tasks)
		if (policy->filters & FILTER_CLAIMS && missing_claim(world, task))
			return false;
	struct arena scratch = {0};
	struct attempt attempt = {
		.surroundings = {.arena = &scratch, .world = world, .policy = policy}};
	bool packed = pack(&attempt, batches_of(&attempt.surroundings, tasks));
	EACH(task, attempt.surroundings.on_trial)
		world_bind(world, task, task->trial_host);
	undo_to(&attempt, 0);
	arena_release(&scratch);
	return packed;
}

bool place_one(struct world *world, const struct node_policy *policy, struct task *task)
{
	return place_together(world, policy, (task_list){&task, 1, 1});
}
