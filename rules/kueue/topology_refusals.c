#include "rules/kueue/topology_refusals.h"

#include <math.h>

/* The resource that leaves room for the fewest pods. Of equals, people look for the device. */
static struct demand_part scarcest(const struct world *world, const struct placement_ask *ask,
                                   const bool *suited)
{
	struct demand_part found = {DIM_PODS, 1};
	double fewest = INFINITY;
	EACH_AT(part, ask->set->each) {
		double pods = 0;
		EACH(leaf, ask->tree->levels[ask->tree->lowest])
			if (suited[leaf->order] && part->amount > 0)
				pods += fmax(0, floor(leaf_free(leaf, part->dimension, AS_IT_IS) / part->amount));
		bool is_device = resource_is_extended(world->dimensions.names[part->dimension]);
		if (part->amount > 0 && (pods < fewest || (pods <= fewest && is_device))) {
			fewest = pods;
			found = *part;
		}
	}
	return found;
}

static void add_leaves(const struct domain *domain, const bool *suited, int dimension,
                       struct domain_room *room)
{
	EACH(child, domain->children)
		add_leaves(child, suited, dimension, room);
	if (!domain->has || !suited[domain->order])
		return;
	room->nodes += domain->nodes.count;
	room->free += dimension_units(dimension, fmax(0, leaf_free(domain, dimension, AS_IT_IS)));
}

static const struct tally *holders_in_tree(struct world *world, const struct domain_tree *tree,
                                           int dimension)
{
	struct tally *tally;
	if (!shared_tally(world, tree, dimension, &tally))
		return tally;
	struct map loads = {0};
	EACH(leaf, tree->levels[tree->lowest]) {
		map_put_at(&world->cycle, &loads, leaf->load, leaf);
		EACH(node_state, leaf->nodes)
			EACH(task, node_state->tasks)
				if (!is_placed_by_kueue(task))
					tally_add_pods(world, tally, (task_list){&task, 1, 1}, dimension);
	}
	EACH(holder, world->kueue->workload_states)
		EACH_AT(spot, holder->spots)
			if (map_get_at(&loads, spot->leaf->load))
				tally_add(world, tally, holder->job_state,
				          dimension_units(dimension, demand_amount(spot->each, dimension)) *
				              (double)spot->pods);
	return tally;
}

static void list_domains(struct arena *arena, struct world *world, size_t level, int dimension,
                         struct placement_refusal *refused)
{
	const struct placement_ask *ask = refused->ask;
	const bool *suited = suited_leaves(world, ask->tree, ask->set->role->spec);
	domain_list domains = ask->tree->levels[level];
	struct domain_room *rooms = NEW_ARRAY(arena, struct domain_room, domains.count);
	count_capacities(world, ask, WITHOUT_ANY_POD);
	EACH(domain, domains)
		rooms[domain->order].pods_when_empty = (size_t)domain->alone.usable;
	count_capacities(world, ask, AS_IT_IS);
	EACH(domain, domains) {
		struct domain_room room = rooms[domain->order];
		room.name = domain->name;
		room.pods = (size_t)domain->alone.usable;
		add_leaves(domain, suited, dimension, &room);
		refused->unsuited_nodes += domain->node_count - room.nodes;
		if (room.nodes)
			PUSH(arena, refused->topology.domains, room);
	}
}

bool find_placement_refusal(struct arena *arena, struct world *world,
                            const struct workload_state *workload_state, enum vacancy vacancy,
                            struct placement_refusal *refused)
{
	const struct placement_ask *ask = place_layout(world, workload_state->asks, vacancy, NULL);
	if (!ask)
		return false;
	const struct domain_tree *tree = ask->tree;
	const struct topology_request *request = ask->set->topology;
	bool may_span = ask->mode != TOPOLOGY_REQUIRED;
	size_t level = may_span && request && request->slicings.count ? ask->slice_level : ask->level;
	*refused = (struct placement_refusal){
		.topology = topology_refusal(workload_state->job_state, STAGE_ADMISSION,
	                                 tree->topology->levels.items[level], (size_t)ask->pods),
		.ask = ask};
	struct topology_refusal *topology = &refused->topology;
	struct refusal *refusal = &topology->refusal;
	struct demand_part part =
		scarcest(world, ask, suited_leaves(world, ask->tree, ask->set->role->spec));
	topology->may_span = may_span;
	topology->unlabelled.items = tree->unlabelled.items;
	topology->unlabelled.count = tree->unlabelled.count;
	refusal->object = name_of(&tree->topology->meta);
	refusal->waiver = WAIVE_ADMISSION;
	refusal->shortage.resource = world->dimensions.names[part.dimension];
	refusal->shortage.wanted = dimension_units(part.dimension, part.amount) * (double)ask->pods;
	list_domains(arena, world, level, part.dimension, refused);
	conclude_topology(topology);
	if (refusal->outlook != PERMANENT)
		add_holders(world, refusal, HELD_IN_USE, holders_in_tree(world, tree, part.dimension));
	if (has_several_flavors(workload_state->queue) || may_be_admitted_in_part(workload_state))
		refusal->outlook = MAY_CLEAR;
	return true;
}
