#include "rules/volcano/network.h"

#include <stdlib.h>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "rules/nodes/packing.h"
#include "rules/volcano/installation.h"

static int by_index(const void *left, const void *right)
{
	const struct node_state *a = *(struct node_state *const *)left,
							*b = *(struct node_state *const *)right;
	return COMPARE(a->index, b->index);
}

static int by_tier(const void *left, const void *right)
{
	const struct network_domain *a = *(struct network_domain *const *)left,
								*b = *(struct network_domain *const *)right;
	return a->tier != b->tier ? COMPARE(a->tier, b->tier)
	                          : text_compare(a->hyper_node->meta.name, b->hyper_node->meta.name);
}

static void add_member_nodes(struct world *world, struct network_domain *domain,
                             const struct hyper_member *member)
{
	struct node_state *named = map_get(&world->nodes_by_name, member->name);
	if (named)
		PUSH(world->arena, domain->node_states, named);
	if (!member->pattern && !member->labels.count)
		return;
	struct pattern pattern = {.source = member->pattern};
	EACH(node_state, world->node_states) {
		const struct object *node = &node_state->node->meta;
		if ((member->pattern && pattern_matches(&pattern, node->name) == ANSWER_YES) ||
		    (member->labels.count && selector_matches(member->labels, node->labels)))
			PUSH(world->arena, domain->node_states, node_state);
	}
	pattern_release(&pattern);
}

static bool is_within(const struct network_domain *inner, const struct network_domain *outer)
{
	while (inner && inner != outer)
		inner = inner->parent;
	return inner;
}

static void adopt(struct world *world, struct network *network, struct network_domain *parent,
                  struct network_domain *child)
{
	if (!child || child->parent == parent)
		return;
	if (child->parent || is_within(parent, child)) {
		network->knot = child->hyper_node;
		return;
	}
	child->parent = parent;
	PUSH(world->arena, parent->children, child);
}

static void drop_repeats(node_state_list *node_states)
{
	size_t kept = 0;
	SORT(*node_states, by_index);
	EACH(node_state, *node_states)
		if (!kept || node_states->items[kept - 1] != node_state)
			node_states->items[kept++] = node_state;
	node_states->count = kept;
}

/* The domain, and then everything below it, level by level. */
static network_domain_list branch_of(struct arena *arena, struct network_domain *domain)
{
	network_domain_list branch = {0};
	PUSH(arena, branch, domain);
	for (size_t i = 0; i < branch.count; i++) {
		const struct network_domain *parent = branch.items[i];
		EACH(child, parent->children)
			PUSH(arena, branch, child);
	}
	return branch;
}

static void gather_nodes(struct world *world, struct network *network)
{
	network_domain_list branch = branch_of(&world->cycle, &network->top);
	for (size_t i = branch.count; --i;) {
		struct network_domain *domain = branch.items[i];
		EACH_AT(member, domain->hyper_node->nodes)
			add_member_nodes(world, domain, member);
		EACH(child, domain->children)
			EACH(node_state, child->node_states)
				PUSH(world->arena, domain->node_states, node_state);
		drop_repeats(&domain->node_states);
	}
}

static struct network *open_network(struct world *world)
{
	const struct snapshot *snapshot = world->snapshot;
	struct network *network = NEW(world->arena, struct network);
	struct map by_name = {0};
	network->is_known = snapshot_covers(snapshot, KIND_HYPER_NODE, NULL) &&
	                    snapshot_serves(snapshot, KIND_HYPER_NODE, NULL) == ANSWER_YES;
	network->top = (struct network_domain){.tier = TOP_TIER, .node_states = world->node_states};
	EACH_OBJECT(hyper_node, hyper_node, snapshot, KIND_HYPER_NODE) {
		struct network_domain *domain = NEW(world->arena, struct network_domain);
		*domain = (struct network_domain){.hyper_node = hyper_node, .tier = hyper_node->tier};
		map_put(&world->cycle, &by_name, hyper_node->meta.name, domain);
		PUSH(world->arena, network->domains, domain);
	}
	SORT(network->domains, by_tier);
	EACH(domain, network->domains)
		EACH(name, domain->hyper_node->children)
			adopt(world, network, domain, map_get(&by_name, name));
	EACH(domain, network->domains)
		if (!domain->parent)
			adopt(world, network, &network->top, domain);
	gather_nodes(world, network);
	return network;
}

struct network *network_of(struct world *world)
{
	if (!world->volcano->network)
		world->volcano->network = open_network(world);
	return world->volcano->network;
}

static int64_t highest_tier(const struct network *network)
{
	return network->domains.count ? network->domains.items[network->domains.count - 1]->tier : 0;
}

static int64_t tier_of(const struct volcano_scheduler *scheduler,
                       const struct network_topology *topology)
{
	if (topology->tier != NO_TIER || !topology->tier_name ||
	    !actions_have(scheduler, HAS_TIER_NAMES))
		return topology->tier;
	const struct network *network = network_of(scheduler->world);
	EACH(domain, network->domains)
		if (text_equal(domain->hyper_node->tier_name, topology->tier_name))
			return domain->tier;
	/* The name may be that of a HyperNode which was not read. */
	return network->is_known ? NO_TIER : 0;
}

struct confinement confinement_of(const struct volcano_scheduler *scheduler,
                                  const struct network_topology *topology)
{
	if (!topology)
		return (struct confinement){UNCONFINED, TOP_TIER};
	if (!actions_have(scheduler, HAS_HYPER_NODES))
		return (struct confinement){IGNORED_BY_RELEASE, TOP_TIER};
	if (actions_have(scheduler, TOPOLOGY_NEEDS_PLUGIN) &&
	    !volcano_plugin(scheduler, "network-topology-aware", "enabledHyperNodeGradient"))
		return (struct confinement){IGNORED_WITHOUT_PLUGIN, TOP_TIER};
	if (topology->is_soft)
		return (struct confinement){
			actions_have(scheduler, SOFT_IS_HARD_AT_TOP) ? CONFINED : UNCONFINED, TOP_TIER};
	int64_t tier = tier_of(scheduler, topology);
	if (tier == NO_TIER)
		return (struct confinement){IGNORED_WITHOUT_TIER, TOP_TIER};
	const struct network *network = network_of(scheduler->world);
	bool allows_all = network->is_known && tier > highest_tier(network) &&
	                  actions_have(scheduler, CLUSTER_IS_TOP_TIER);
	return (struct confinement){CONFINED, allows_all ? TOP_TIER : tier};
}

bool gang_has_topology(const struct volcano_scheduler *scheduler, const struct gang *gang)
{
	bool has_one = gang->group->topology;
	EACH_AT(policy, gang->group->subgroups)
		has_one = has_one || (policy->topology && gang_has_subgroups(scheduler, gang));
	return has_one && actions_have(scheduler, HAS_HYPER_NODES);
}

bool gang_is_confined(const struct volcano_scheduler *scheduler, const struct gang *gang)
{
	if (!gang_has_topology(scheduler, gang) || !network_of(scheduler->world)->is_known)
		return false;
	bool is_confined = confinement_of(scheduler, gang->group->topology).state == CONFINED;
	EACH_AT(policy, gang->group->subgroups)
		is_confined = is_confined || confinement_of(scheduler, policy->topology).state == CONFINED;
	return is_confined;
}

bool domain_has_node(const struct network_domain *domain, const struct node_state *node_state)
{
	return domain->node_states.count &&
	       bsearch(&node_state, domain->node_states.items, domain->node_states.count,
	               sizeof(struct node_state *), by_index);
}

static bool has_all_placed(const struct network_domain *domain, task_list tasks)
{
	EACH(task, tasks)
		if (task->state == TASK_BOUND && task->node_state &&
		    !domain_has_node(domain, task->node_state))
			return false;
	return true;
}

/* The widest domain of an allowed tier around the pods that are placed; NULL if there is none. */
static struct network_domain *branch_around(struct network *network, int64_t tier, task_list tasks)
{
	struct network_domain *around = &network->top;
	for (size_t i = 0; i < network->domains.count && around == &network->top; i++)
		if (has_all_placed(network->domains.items[i], tasks))
			around = network->domains.items[i];
	while (around->parent && around->parent->tier <= tier)
		around = around->parent;
	return around->tier <= tier ? around : NULL;
}

network_domain_list allowed_domains(struct arena *arena, struct network *network,
                                    struct network_domain *outer, struct confinement confinement,
                                    task_list tasks)
{
	network_domain_list allowed = {0};
	if (confinement.state != CONFINED) {
		PUSH(arena, allowed, outer);
		return allowed;
	}
	if (count_tasks(tasks, TASK_BOUND)) {
		struct network_domain *around = branch_around(network, confinement.tier, tasks);
		if (!around || !(is_within(outer, around) || is_within(around, outer)))
			return allowed;
		outer = is_within(outer, around) ? outer : around;
	}
	network_domain_list branch =
		outer == &network->top ? network->domains : branch_of(arena, outer);
	EACH(domain, branch)
		if (domain->tier <= confinement.tier)
			PUSH(arena, allowed, domain);
	if (outer != &network->top)
		SORT(allowed, by_tier);
	else if (confinement.tier == TOP_TIER)
		PUSH(arena, allowed, outer);
	return allowed;
}

bool domain_holds(const struct network_domain *domain, const struct vector *wanted, bool on_empty)
{
	/* Backwards, since it is usually a device that is short. */
	for (int d = MAX_DIMENSIONS; d--;) {
		double room = 0;
		for (size_t i = 0; i < domain->node_states.count && room + EPSILON <= wanted->at[d]; i++) {
			const struct node_state *node_state = domain->node_states.items[i];
			room += on_empty ? node_state->allocatable.at[d] : node_room(node_state, d, false);
		}
		if (room + EPSILON <= wanted->at[d])
			return false;
	}
	return true;
}

struct node_policy policy_within(struct node_policy policy, const struct network_domain *domain)
{
	policy.within = domain->hyper_node ? &domain->node_states : NULL;
	return policy;
}
