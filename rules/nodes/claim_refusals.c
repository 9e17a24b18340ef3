#include "rules/nodes/claim_refusals.h"

#include <math.h>

static void add_taken(struct arena *arena, struct device_count *count,
                      const struct allocation *allocation, const struct unit *unit)
{
	bool is_picked = unit->picked_in == allocation->number;
	const struct task *taker =
		is_picked ? unit->picked_for : claim_user(allocation->inventory, unit->claim);
	if (taker)
		PUSH(arena, count->takers, taker);
	EACH(known, count->claims)
		if (known == unit->claim)
			return;
	if (!is_picked)
		PUSH(arena, count->claims, unit->claim);
}

device_count_list count_devices(struct arena *arena, const struct node_query *query,
                                const struct device_option *option)
{
	const struct packing packing = {.world = query->world, .policy = query->policy};
	const node_state_list *node_states = matching_nodes(query);
	device_count_list counts = {0};
	EACH(node_state, *node_states) {
		struct device_count count = {.node_state = node_state};
		struct allocation allocation;
		allocation_open(&allocation, &packing, query->task, node_state);
		unit_list units = units_on(&allocation.arena, allocation.inventory, node_state);
		EACH(unit, units) {
			if (!device_suits(allocation.inventory, option, unit))
				continue;
			count.suiting++;
			if (unit_is_free(&allocation, unit))
				count.free++;
			else
				add_taken(arena, &count, &allocation, unit);
		}
		allocation_close(&allocation);
		if (count.suiting)
			PUSH(arena, counts, count);
	}
	return counts;
}

static void measure_option(const struct node_query *query, bool on_empty, struct claim_blame *blame)
{
	struct arena scratch = {0};
	struct inventory *inventory = inventory_of(query->world);
	device_count_list counts = count_devices(&scratch, query, blame->option);
	size_t each = (size_t)blame->option->count;
	/* A device that several nodes reach is there only once. */
	bool roams = false;
	EACH(unit, inventory->roaming)
		roams = roams || device_suits(inventory, blame->option, unit);
	EACH(count, counts) {
		size_t here = on_empty || blame->option->is_for_admin ? count.suiting : count.free;
		size_t pods = each ? here / each : here == count.suiting;
		blame->available = roams ? GREATER(blame->available, here) : blame->available + here;
		blame->fitting = roams ? GREATER(blame->fitting, pods) : blame->fitting + pods;
		blame->most = GREATER(blame->most, here);
	}
	blame->wanted = each * (blame->claim.is_shared ? 1 : blame->pods);
	if (blame->claim.is_shared && blame->fitting)
		blame->fitting = blame->pods;
	arena_release(&scratch);
}

/* Of a request's options the one that serves the most pods, and of the requests the fewest. */
static struct claim_blame tightest_request(const struct node_query *query, task_list tasks,
                                           bool on_empty)
{
	const struct pod_spec *spec = query->task->shape->spec;
	struct claim_blame like = {.reason = BLAME_DEVICES, .task = query->task}, tightest = {0};
	EACH(task, tasks)
		like.pods += task->shape->spec->device_claims.items == spec->device_claims.items;
	EACH_AT(use, spec->device_claims) {
		like.claim = pod_claim(query->world, query->task, use);
		for (size_t i = 0; like.claim.spec && i < like.claim.spec->requests.count; i++) {
			struct claim_blame best = {0};
			EACH_AT(option, like.claim.spec->requests.items[i].options) {
				struct claim_blame measured = like;
				measured.option = option;
				measure_option(query, on_empty, &measured);
				best = !best.reason || measured.fitting > best.fitting ? measured : best;
			}
			tightest = !tightest.reason || best.fitting < tightest.fitting ? best : tightest;
		}
	}
	return tightest;
}

struct pods_in_question {
	const struct node_query *query;
	const struct misfit *misfit;
	task_list pending, whole;
};

static bool fares_better_without(const struct pods_in_question *pods, uint64_t filters)
{
	struct node_policy lenient = *pods->query->policy;
	lenient.filters &= ~filters;
	return lenient.filters != pods->query->policy->filters &&
	       find_misfit(pods->query->world, &lenient, pods->pending, pods->whole).reason !=
	           pods->misfit->reason;
}

static struct claim_blame blame_devices(const struct pods_in_question *pods)
{
	struct node_query query = *pods->query;
	EACH(task, pods->pending)
		if (!query.task->shape->spec->device_claims.count)
			query.task = task;
	uint64_t filter = filter_bit(&free_device_filter) & query.policy->filters;
	if (!query.task->shape->spec->device_claims.count || !filter ||
	    !devices_are_read(query.world) || device_obstacle(&query)->reason)
		return (struct claim_blame){0};
	bool on_empty = pods->misfit->reason == MISFIT_TOO_SMALL;
	struct claim_blame blame =
		tightest_request(&query, on_empty ? pods->whole : pods->pending, on_empty);
	return blame.fitting < blame.pods || fares_better_without(pods, filter)
	           ? blame
	           : (struct claim_blame){0};
}

static bool keeps_off_some_node(const struct world *world, const struct binding *binding)
{
	EACH(node_state, world->node_states)
		if (!binding_allows(binding, node_state))
			return true;
	return false;
}

static bool could_be(const struct world *world, const struct binding *binding, unsigned reason)
{
	if (reason == BLAME_VOLUME_IN_USE)
		return binding_is_for_one_pod(binding);
	if (reason == BLAME_VOLUME_SUPPLY)
		return binding->state == BINDING_FIRST_CONSUMER && binding->candidates.count;
	return keeps_off_some_node(world, binding);
}

static struct claim_blame suspect_volume(const struct pods_in_question *pods, unsigned reason)
{
	struct world *world = pods->query->world;
	EACH(task, pods->pending) {
		binding_list bindings = bindings_of(world, task);
		EACH(binding, bindings)
			if (could_be(world, binding, reason))
				return (struct claim_blame){.reason = reason, .task = task, .binding = binding};
	}
	return (struct claim_blame){0};
}

/* The packing tries only the volume that the first node would get. */
static bool another_volume_might_do(const struct misfit *misfit, const struct binding *binding)
{
	EACH(volume, binding->candidates) {
		size_t slots = 0;
		EACH(node_state, *misfit->node_states)
			if (volume_is_reached(volume, node_state))
				slots += node_slots(node_state, misfit->task->shape, true);
		if (slots >= misfit->wanted && binding->candidates.count > 1 && !binding->is_per_pod)
			return true;
	}
	return false;
}

static struct claim_blame blame_volumes(const struct pods_in_question *pods, struct misfit *misfit)
{
	uint64_t supply = filter_bit(&free_volume_filter);
	struct claim_blame blame = suspect_volume(pods, BLAME_VOLUME_IN_USE);
	if (!blame.reason)
		blame = suspect_volume(pods, BLAME_VOLUME_SUPPLY);
	if (blame.reason && fares_better_without(pods, supply)) {
		misfit->proven =
			blame.reason == BLAME_VOLUME_IN_USE || !another_volume_might_do(misfit, blame.binding);
		return blame;
	}
	blame = suspect_volume(pods, BLAME_VOLUME_PLACE);
	return blame.reason && fares_better_without(pods, supply | filter_bit(&volume_filter))
	           ? blame
	           : (struct claim_blame){0};
}

/* The volume that keeps the pod off the nodes which pass every other filter. */
static struct claim_blame blame_unreached_volume(const struct node_query *query)
{
	binding_list bindings = bindings_of(query->world, query->task);
	EACH(node_state, query->world->node_states)
		EACH(binding, bindings)
			if (!binding_allows(binding, node_state) &&
			    filter_against(query, node_state) == &volume_filter)
				return (struct claim_blame){
					.reason = BLAME_VOLUME_PLACE, .task = query->task, .binding = binding};
	return (struct claim_blame){0};
}

struct claim_blame blame_claims(const struct node_query *query, struct misfit *misfit,
                                task_list pending, task_list whole)
{
	const struct pods_in_question pods = {query, misfit, pending, whole};
	if (misfit->reason == MISFIT_NO_MATCH)
		return misfit->blocker.filter ? (struct claim_blame){0} : blame_unreached_volume(query);
	struct claim_blame blame = blame_volumes(&pods, misfit);
	if (!blame.reason)
		blame = blame_devices(&pods);
	misfit->proven |= blame.fitting < blame.pods;
	return blame;
}

static const struct tally *device_holders(const struct node_query *query,
                                          const struct device_option *option)
{
	struct world *world = query->world;
	const void *scope[] = {option, matching_nodes(query)};
	struct tally *tally;
	if (!shared_tally(world, pool_bytes(&world->pool, scope, sizeof(scope)), NO_DIMENSION, &tally))
		return tally;
	device_count_list counts = count_devices(&world->cycle, query, option);
	EACH(count, counts)
		EACH(taker, count.takers)
			tally_add(world, tally, taker->job_state, 1);
	return tally;
}

static void refuse_for_devices(const struct node_query *query, bool is_full,
                               const struct claim_blame *blame, struct refusal *refusal)
{
	const struct node_query own = {query->world, query->policy, blame->task};
	refusal->cause = is_full ? CAUSE_DEVICES_TAKEN : CAUSE_NODES_TOO_SMALL;
	refusal->object = blame->claim.named;
	refusal->shortage = (struct shortage){.resource = blame->option->class_name,
	                                      .wanted = (double)blame->wanted,
	                                      .free = (double)blame->available,
	                                      .limit = is_full ? INFINITY : (double)blame->available};
	refusal->holders.count = 0;
	if (is_full)
		add_holders(query->world, refusal, HELD_IN_USE, device_holders(&own, blame->option));
}

void refuse_for_claims(const struct node_query *query, const struct misfit *misfit,
                       const struct claim_blame *blame, struct refusal *refusal)
{
	const struct binding *binding = blame->binding;
	if (!binding) {
		refuse_for_devices(query, misfit->reason == MISFIT_FULL, blame, refusal);
		return;
	}
	bool lacks_volume = binding->state == BINDING_FIRST_CONSUMER &&
	                    (misfit->reason == MISFIT_NO_MATCH || binding->is_per_pod);
	refusal->cause = lacks_volume ? CAUSE_VOLUME_UNBOUND : CAUSE_VOLUME_CONFLICT;
	refusal->object = (struct object_name){KIND_CLAIM, binding->claim ? binding->name : NULL};
	if (blame->reason == BLAME_VOLUME_PLACE)
		return;
	refusal->shortage = (struct shortage){0};
	refusal->holders.count = 0;
	task_list others = claimants(query->world);
	EACH(other, others) {
		if (other->node_state && other->job_state != refusal->job_state &&
		    task_mounts(other, binding->claim)) {
			add_holders(query->world, refusal, HELD_IN_USE,
			            tally_of_one(query->world, other->job_state));
			break;
		}
	}
}
