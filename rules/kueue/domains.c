#include "rules/kueue/domains.h"

#include "core/base/text.h"
#include "rules/admission/limit_range.h"
#include "rules/kueue/admission.h"
#include "rules/nodes/filters.h"

#define HOST_LABEL "kubernetes.io/hostname"

/* A node, and the value of each level's label on it. The values end in NULL. */
struct address {
	struct node_state *node_state;
	const char **values;
};
typedef LIST(struct address) address_list;

static size_t first_difference(const struct address *a, const struct address *b)
{
	size_t level = 0;
	while (a->values[level] && text_equal(a->values[level], b->values[level]))
		level++;
	return level;
}

static int by_address(const void *left, const void *right)
{
	const struct address *a = left, *b = right;
	size_t level = first_difference(a, b);
	return text_compare(a->values[level], b->values[level]);
}

bool flavor_has_node(const struct resource_flavor *flavor, const struct cluster_node *node)
{
	EACH_AT(label, flavor->node_labels)
		if (!text_equal(label_value(node->meta.labels, label->key), label->value))
			return false;
	return true;
}

bool node_is_in_service(const struct cluster_node *node)
{
	return !node->cordoned && object_is(&node->meta, "Ready");
}

static address_list find_addresses(struct world *world, struct domain_tree *tree)
{
	struct strings levels = tree->topology->levels;
	string_list *lacking = NEW_ARRAY(&world->cycle, string_list, levels.count);
	address_list addresses = {0};
	EACH(node_state, world->node_states) {
		const struct object *node = &node_state->node->meta;
		if (!flavor_has_node(tree->flavor, node_state->node))
			continue;
		if (!node_is_in_service(node_state->node)) {
			PUSH(world->arena, tree->out_of_service, node->name);
			continue;
		}
		const char **values = NEW_ARRAY(&world->cycle, const char *, levels.count + 1);
		bool is_whole = true;
		for (size_t level = 0; level < levels.count; level++) {
			values[level] = label_value(node->labels, levels.items[level]);
			is_whole = is_whole && values[level];
			if (!values[level])
				PUSH(world->arena, lacking[level], node->name);
		}
		if (is_whole)
			PUSH(&world->cycle, addresses, (struct address){node_state, values});
	}
	for (size_t level = 0; level < levels.count; level++)
		if (lacking[level].count)
			PUSH(world->arena, tree->unlabelled,
			     (struct unlabelled){levels.items[level], lacking[level]});
	SORT(addresses, by_address);
	return addresses;
}

/* A node's name is enough to tell it, while two blocks may each have a rack of one name. */
static size_t first_naming_level(const struct domain_tree *tree, size_t level)
{
	return tree->leaves_are_nodes && level == tree->lowest ? level : 0;
}

static const char *domain_name(struct arena *arena, const struct domain_tree *tree, size_t level,
                               label_set labels)
{
	const char *name = NULL;
	for (size_t at = first_naming_level(tree, level); at <= level; at++) {
		const char *value = label_value(labels, tree->topology->levels.items[at]);
		if (!value)
			return NULL;
		name = name ? arena_printf(arena, "%s/%s", name, value) : value;
	}
	return name;
}

struct domain *leaf_with(struct arena *arena, const struct domain_tree *tree, label_set labels)
{
	return map_get(&tree->leaves, domain_name(arena, tree, tree->lowest, labels));
}

static void make_leaf(struct world *world, struct domain_tree *tree, struct domain *leaf,
                      const struct address *address)
{
	struct map *loads = &world->kueue->node_loads;
	bool is_shared = tree->leaves_are_nodes && kueue_does(world->kueue, FLAVORS_SHARE_NODES);
	for (size_t at = first_naming_level(tree, tree->lowest); at <= tree->lowest; at++)
		SPAN_APPEND(world->arena, leaf->selector,
		            (struct label){tree->topology->levels.items[at], address->values[at]});
	leaf->has = NEW(world->arena, struct leaf_capacity);
	leaf->load = is_shared ? map_get(loads, leaf->name) : NULL;
	if (!leaf->load)
		leaf->load = NEW(world->arena, struct leaf_load);
	if (is_shared)
		map_put(world->arena, loads, leaf->name, leaf->load);
	map_put(world->arena, &tree->leaves, leaf->name, leaf);
}

/* The node joins the latest domain of each level above `first_new`, and new ones from there. */
static void add_node(struct world *world, struct domain_tree *tree, const struct address *address,
                     size_t first_new)
{
	struct domain *parent = NULL;
	for (size_t level = 0; level <= tree->lowest; level++) {
		domain_list *peers = &tree->levels[level];
		if (level >= first_new) {
			struct domain *made = NEW(world->arena, struct domain);
			*made = (struct domain){.name = domain_name(world->arena, tree, level,
			                                            address->node_state->node->meta.labels),
			                        .level = level,
			                        .order = peers->count};
			PUSH(world->arena, *peers, made);
			if (parent)
				PUSH(world->arena, parent->children, made);
			if (level == tree->lowest)
				make_leaf(world, tree, made, address);
		}
		struct domain *domain = parent = peers->items[peers->count - 1];
		domain->node_count++;
		if (level == tree->lowest) {
			PUSH(world->arena, domain->nodes, address->node_state);
			vector_add(&domain->has->allocatable, &address->node_state->allocatable, 1);
		}
	}
}

struct domain_tree *domain_tree_of(struct world *world, const char *flavor_name)
{
	struct domain_tree *tree = map_get(&world->kueue->domain_trees, flavor_name);
	if (tree || world->kueue->places_topology == ANSWER_NO)
		return tree;
	const struct resource_flavor *flavor = AS(
		resource_flavor, snapshot_find(world->snapshot, KIND_RESOURCE_FLAVOR, NULL, flavor_name));
	const struct topology *topology =
		AS(topology,
	       snapshot_find(world->snapshot, KIND_TOPOLOGY, NULL, flavor ? flavor->topology : NULL));
	if (!flavor || !topology || !topology->levels.count ||
	    !snapshot_covers(world->snapshot, KIND_NODE, NULL))
		return NULL;
	size_t lowest = topology->levels.count - 1;
	tree = NEW(world->arena, struct domain_tree);
	*tree = (struct domain_tree){.flavor = flavor,
	                             .topology = topology,
	                             .levels = NEW_ARRAY(world->arena, domain_list, lowest + 1),
	                             .lowest = lowest,
	                             .leaves_are_nodes =
	                                 text_equal(topology->levels.items[lowest], HOST_LABEL)};
	address_list addresses = find_addresses(world, tree);
	EACH_AT(address, addresses)
		add_node(world, tree, address,
		         address == addresses.items ? 0 : first_difference(address - 1, address));
	map_put(world->arena, &world->kueue->domain_trees, flavor->meta.name, tree);
	return tree;
}

bool is_placed_by_kueue(const struct task *task)
{
	const struct workload_state *workload_state = task->job_state->workload_state;
	if (!task->pod)
		return workload_state && workload_state->spots.count;
	EACH_AT(annotation, task->pod->meta.annotations)
		if (text_among(annotation->key, KUEUE_REQUIRED_TOPOLOGY
		               " " KUEUE_PREFERRED_TOPOLOGY " " KUEUE_UNCONSTRAINED_TOPOLOGY
		               " " KUEUE_SLICE_TOPOLOGY " " KUEUE_SLICE_LAYERS))
			return true;
	return label_value(task->labels, "kueue.x-k8s.io/tas");
}

void count_other_pods(struct world *world, struct domain_tree *tree)
{
	/* Within one of Kueue's cycles, only its own evictions change them. */
	const size_t *moment = &world->kueue->others_evicted;
	const size_t *counted_at = map_get_at(&world->of_cycle, tree);
	if (counted_at && *counted_at == *moment)
		return;
	map_put_at(&world->cycle, &world->of_cycle, tree,
	           arena_copy(&world->cycle, moment, sizeof(size_t)));
	EACH(leaf, tree->levels[tree->lowest]) {
		leaf->has->others = (struct vector){0};
		EACH(node_state, leaf->nodes)
			EACH(task, node_state->tasks)
				if (!is_placed_by_kueue(task))
					vector_add_demand(&leaf->has->others, task->shape->demand, 1);
	}
}

const bool *suited_leaves(struct world *world, struct domain_tree *tree,
                          const struct pod_spec *spec)
{
	const void *key[] = {spec->node_selector.items, spec->node_terms.items,
	                     spec->tolerations.items};
	bool *suited = map_get_bytes(&tree->suited, key, sizeof(key));
	if (suited)
		return suited;
	struct pod_spec seen = *spec;
	EACH(toleration, tree->flavor->tolerations)
		SPAN_APPEND(&world->cycle, seen.tolerations, toleration);
	if (!kueue_does(world->kueue, PLACES_BY_NODE_AFFINITY))
		seen.node_terms.items = NULL;
	suited = NEW_ARRAY(world->arena, bool, tree->levels[tree->lowest].count + 1);
	EACH(leaf, tree->levels[tree->lowest]) {
		const struct node_state *node_state = leaf->nodes.items[0];
		suited[leaf->order] = !tree->leaves_are_nodes ||
		                      (node_is_selected(node_state, &seen) &&
		                       !untolerated_taint(node_state->node->taints, seen.tolerations));
	}
	*map_slot_bytes(world->arena, &tree->suited, arena_copy(world->arena, key, sizeof(key)),
	                sizeof(key)) = suited;
	return suited;
}

struct demand pod_demand(struct world *world, const char *namespace, const struct role *role)
{
	return world_shape(world, limit_range_defaulted(world->arena, world->snapshot, namespace,
	                                                role->spec, LIMITS_BY_KUEUE))
	    ->demand;
}

void charge_spots(spot_list spots, int sign)
{
	EACH_AT(spot, spots)
		vector_add_demand(&spot->leaf->load->held, spot->each, (double)(sign * spot->pods));
}
