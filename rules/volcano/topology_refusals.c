#include "rules/volcano/topology_refusals.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "rules/nodes/packing.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/predicates.h"

/* Some pods that must share a domain. */
struct cohesion {
	struct volcano_scheduler *scheduler;
	struct node_policy policy;
	const struct network_topology *topology;
	struct confinement confinement;
	task_list tasks, pending;
	network_domain_list domains; /* the widest that are allowed */
};

static struct cohesion cohesion_of(struct volcano_scheduler *scheduler, const struct gang *gang,
                                   const struct network_topology *topology, task_list tasks,
                                   task_list pending)
{
	struct world *world = scheduler->world;
	struct network *network = network_of(world);
	struct cohesion cohesion = {scheduler, volcano_node_policy(scheduler, gang),
	                            topology,  confinement_of(scheduler, topology),
	                            tasks,     pending,
	                            {0}};
	network_domain_list allowed =
		allowed_domains(&world->cycle, network, &network->top, cohesion.confinement, tasks);
	EACH(domain, allowed)
		if (!domain->parent || domain->parent->tier > cohesion.confinement.tier)
			PUSH(&world->cycle, cohesion.domains, domain);
	return cohesion;
}

static bool fits_some_domain(const struct cohesion *cohesion)
{
	struct world *world = cohesion->scheduler->world;
	struct vector wanted = tasks_demand(cohesion->pending);
	EACH(domain, cohesion->domains) {
		struct node_policy policy = policy_within(cohesion->policy, domain);
		struct packing packing = {.arena = &world->cycle, .world = world, .policy = &policy};
		if (domain_holds(domain, &wanted, false) &&
		    packing_exists(&packing, batches_of(&packing, cohesion->pending)))
			return true;
	}
	return false;
}

/* The dimension of which a pod takes the largest part of a node. */
static int scarcest_dimension(const struct batch *batch)
{
	int scarcest = DIM_CPU;
	double most = 0;
	EACH_AT(part, batch->shape->demand) {
		double whole = 0;
		for (size_t i = 0; i < batch->node_states->count && whole <= 0; i++)
			whole = batch->node_states->items[i]->allocatable.at[part->dimension];
		if (whole > 0 && part->amount / whole > most) {
			most = part->amount / whole;
			scarcest = part->dimension;
		}
	}
	return scarcest;
}

/* The pods that fill the most of a domain. */
static struct batch largest_batch(const struct cohesion *cohesion)
{
	struct world *world = cohesion->scheduler->world;
	struct packing packing = {.arena = &world->cycle, .world = world, .policy = &cohesion->policy};
	batch_list batches = batches_of(&packing, cohesion->pending);
	struct batch largest = batches.items[0];
	double most = 0;
	EACH(batch, batches) {
		size_t slots = 1;
		for (size_t i = 0; i < LESSER(batch.node_states->count, (size_t)ALWAYS_TESTED_NODES); i++)
			slots += node_slots(batch.node_states->items[i], batch.shape, true);
		if ((double)batch.tasks.count / (double)slots > most) {
			most = (double)batch.tasks.count / (double)slots;
			largest = batch;
		}
	}
	return largest;
}

static size_t pods_that_fit(struct world *world, const struct node_policy *policy,
                            const struct batch *batch, bool on_empty)
{
	struct attempt attempt = {
		.packing = {
			.arena = &world->cycle, .world = world, .policy = policy, .on_empty = on_empty}};
	size_t fitting = attempt_alone(&attempt, batch), slots = 0;
	EACH(node_state, *batch->node_states)
		slots += node_slots(node_state, batch->shape, on_empty);
	return fitting < batch->tasks.count || attempt.refused_by.filter ? fitting : slots;
}

static struct domain_room room_of(const struct cohesion *cohesion,
                                  const struct network_domain *domain, struct batch batch,
                                  int dimension)
{
	struct world *world = cohesion->scheduler->world;
	struct node_policy policy = policy_within(cohesion->policy, domain);
	batch.node_states = matching_nodes(&(struct node_query){world, &policy, batch.tasks.items[0]});
	struct domain_room room = {.name = domain->hyper_node ? domain->hyper_node->meta.name
	                                                      : "the cluster",
	                           .nodes = batch.node_states->count,
	                           .pods = pods_that_fit(world, &policy, &batch, false),
	                           .pods_when_empty = pods_that_fit(world, &policy, &batch, true)};
	EACH(node_state, *batch.node_states)
		room.free += dimension_units(dimension, fmax(node_room(node_state, dimension, false), 0));
	return room;
}

static const char *level_of(const struct cohesion *cohesion)
{
	struct world *world = cohesion->scheduler->world;
	const struct network *network = network_of(world);
	int64_t tier = cohesion->confinement.tier;
	if (tier == TOP_TIER)
		return "any tier";
	EACH(domain, network->domains)
		if (domain->tier == tier && domain->hyper_node->tier_name)
			return arena_printf(&world->cycle, "tier %" PRId64 " (%s)", tier,
			                    domain->hyper_node->tier_name);
	return arena_printf(&world->cycle, "tier %" PRId64, tier);
}

/* The label by which some HyperNode chooses its nodes, and which this node lacks. */
static const char *missing_label(const struct network *network, const struct node_state *node_state)
{
	EACH(domain, network->domains)
		EACH_AT(member, domain->hyper_node->nodes)
			EACH_AT(requirement, member->labels)
				if (!label_value(node_state->node->meta.labels, requirement->key) &&
				    !requirement_holds(requirement, NULL))
					return requirement->key;
	return NULL;
}

static void add_outsiders(const struct cohesion *cohesion, const struct batch *batch,
                          struct network_refusal *refused)
{
	struct world *world = cohesion->scheduler->world;
	bool *is_inside = NEW_ARRAY(&world->cycle, bool, world->node_states.count);
	EACH(domain, cohesion->domains)
		EACH(node_state, domain->node_states)
			is_inside[node_state->index] = true;
	EACH(node_state, *batch->node_states) {
		if (is_inside[node_state->index])
			continue;
		const char *label = missing_label(network_of(world), node_state);
		if (label)
			add_unlabelled(world, &refused->topology, label, node_state);
		else
			PUSH(&world->cycle, refused->outside, node_state->node->meta.name);
	}
}

static const struct tally *holders_in(const struct cohesion *cohesion, int dimension)
{
	struct world *world = cohesion->scheduler->world;
	struct network *network = network_of(world);
	struct tally *tally;
	if (shared_tally(world, network, dimension, &tally))
		EACH(node_state, network->top.node_states)
			tally_add_pods(world, tally, node_state->tasks, dimension);
	return tally;
}

static struct network_refusal refusal_of(const struct cohesion *cohesion,
                                         const struct job_state *job_state)
{
	struct world *world = cohesion->scheduler->world;
	const struct network *network = network_of(world);
	struct batch batch = largest_batch(cohesion);
	int dimension = scarcest_dimension(&batch);
	struct network_refusal refused = {
		.topology =
			topology_refusal(job_state, STAGE_ALLOCATE, level_of(cohesion), batch.tasks.count),
		.asked = cohesion->topology,
		.next_tier = NO_TIER,
		.is_tied = count_tasks(cohesion->tasks, TASK_BOUND)};
	struct topology_refusal *topology = &refused.topology;
	const struct role *role = batch.tasks.items[0]->role;
	topology->role = role;
	if (role && batch.tasks.count < cohesion->pending.count)
		topology->part = role_place(&world->cycle, job_state->job, role);
	topology->refusal.shortage = (struct shortage){
		.resource = world->dimensions.names[dimension],
		.wanted = dimension_units(dimension, tasks_demand(batch.tasks).at[dimension])};
	EACH(domain, cohesion->domains) {
		struct domain_room room = room_of(cohesion, domain, batch, dimension);
		if (room.nodes)
			PUSH(&world->cycle, topology->domains, room);
	}
	if (!refused.is_tied)
		add_outsiders(cohesion, &batch, &refused);
	conclude_topology(topology);
	if (topology->domains.count && cohesion->domains.items[0]->hyper_node)
		topology->refusal.object =
			(struct object_name){KIND_HYPER_NODE, topology->domains.items[0].name};
	if (topology->refusal.outlook != PERMANENT)
		add_holders(world, &topology->refusal, HELD_IN_USE, holders_in(cohesion, dimension));
	EACH(domain, network->domains)
		if (refused.next_tier == NO_TIER && domain->tier > cohesion->confinement.tier)
			refused.next_tier = domain->tier;
	return refused;
}

/* The first that fits nowhere; else, since they do not all fit, the first that is confined. */
static bool find_subgroup_refusal(struct volcano_scheduler *scheduler,
                                  const struct job_state *job_state, const struct gang *gang,
                                  struct network_refusal *refused)
{
	struct arena *arena = &scheduler->world->cycle;
	subgroup_list subgroups = gang_subgroups(scheduler, gang);
	const struct subgroup *blamed = NULL;
	struct cohesion failing = {0};
	EACH(subgroup, subgroups) {
		task_list pending = pending_among(arena, scheduler, subgroup->tasks);
		if (!subgroup->policy || !pending.count ||
		    confinement_of(scheduler, subgroup->topology).tier == TOP_TIER ||
		    (blamed && blamed->policy == subgroup->policy))
			continue;
		struct cohesion cohesion =
			cohesion_of(scheduler, gang, subgroup->topology, subgroup->tasks, pending);
		if (!blamed || !fits_some_domain(&cohesion)) {
			blamed = subgroup;
			failing = cohesion;
		}
	}
	if (!blamed)
		return false;
	*refused = refusal_of(&failing, job_state);
	refused->policy = blamed->policy;
	refused->topology.role = NULL;
	refused->topology.part = arena_printf(arena, "each subgroup of \"%s\"", blamed->policy->name);
	return true;
}

bool find_network_refusal(struct volcano_scheduler *scheduler, const struct job_state *job_state,
                          const struct gang *gang, struct network_refusal *refused)
{
	struct arena *arena = &scheduler->world->cycle;
	task_list needed = gang_needed_tasks(arena, scheduler, gang),
			  pending = gang_pending_tasks(arena, scheduler, gang);
	struct cohesion whole =
		cohesion_of(scheduler, gang, gang->group->topology, gang->tasks, needed);
	if (!needed.count)
		return false;
	if (whole.confinement.tier != TOP_TIER && !fits_some_domain(&whole)) {
		*refused = refusal_of(&whole, job_state);
		return true;
	}
	if (find_subgroup_refusal(scheduler, job_state, gang, refused))
		return true;
	whole.pending = pending;
	if (whole.confinement.state != CONFINED || pending.count == needed.count ||
	    !actions_have(scheduler, DOMAIN_MUST_HOLD_EVERY_POD) || fits_some_domain(&whole))
		return false;
	*refused = refusal_of(&whole, job_state);
	refused->counts_every_pod = true;
	return true;
}
