#include "rules/kueue/quota.h"

#include "core/base/text.h"

enum { DEEPEST = 64 };

static struct quota_node *node_named(struct quota_tree *tree, struct map *nodes, const char *name)
{
	struct quota_node *node = map_get(nodes, name);
	if (!node) {
		node = NEW(tree->arena, struct quota_node);
		node->name = name;
		node->is_cohort = nodes == &tree->cohorts;
		map_put(tree->arena, nodes, name, node);
	}
	return node;
}

static bool reaches_no_root(const struct quota_node *node)
{
	for (int depth = 0; node && depth < DEEPEST; depth++)
		node = node->parent;
	return node;
}

struct quota_tree *quota_tree_build(struct arena *arena, const struct snapshot *snapshot)
{
	struct quota_tree *tree = NEW(arena, struct quota_tree);
	LIST(struct quota_node *) nodes = {0};
	tree->arena = arena;
	for (enum kind kind = KIND_CLUSTER_QUEUE; kind <= KIND_COHORT; kind++) {
		EACH_OBJECT(cluster_queue, object, snapshot, kind) {
			struct map *family = kind == KIND_COHORT ? &tree->cohorts : &tree->queues;
			struct quota_node *node = node_named(tree, family, object->meta.name);
			node->object = object;
			node->parent = object->parent ? node_named(tree, &tree->cohorts, object->parent) : NULL;
			PUSH(arena, nodes, node);
		}
	}
	EACH(node, nodes)
		node->in_cycle = reaches_no_root(node);
	EACH(node, nodes) {
		if (node->in_cycle)
			node->parent = NULL;
		if (node->parent)
			PUSH(arena, node->parent->children, node);
	}
	EACH(node, nodes)
		for (const struct quota_node *below = node; below->parent; below = below->parent)
			below->parent->height = GREATER(below->parent->height, below->height + 1);
	return tree;
}

struct quota_node *quota_queue(const struct quota_tree *tree, const char *name)
{
	return map_get(&tree->queues, name);
}

const struct quota_node *quota_root(const struct quota_node *node)
{
	while (node->parent)
		node = node->parent;
	return node;
}

static void read_quota(const struct cluster_queue *object, struct quota_cell *cell)
{
	EACH_AT(group, object->groups) {
		EACH_AT(quota, group->flavors) {
			if (!text_equal(quota->flavor, cell->flavor) ||
			    !resources_find(quota->nominal, cell->resource))
				continue;
			cell->nominal = resources_get(quota->nominal, cell->resource);
			cell->borrowing = resources_find(quota->borrowing, cell->resource);
			cell->lending = resources_find(quota->lending, cell->resource);
		}
	}
}

static struct quota_cell *add_cells(struct arena *arena, struct quota_node *node,
                                    struct quota_cell like)
{
	struct quota_cell *cell = arena_copy(arena, &like, sizeof(like));
	cell->node = node;
	cell->column = node->columns.count;
	if (node->object)
		read_quota(node->object, cell);
	cell->subtree = cell->nominal;
	if (!map_get(&node->cells, like.flavor))
		map_put(arena, &node->cells, like.flavor, NEW(arena, struct map));
	map_put(arena, map_get(&node->cells, like.flavor), like.resource, cell);
	PUSH(arena, node->columns, cell);
	like.parent = cell;
	EACH(child, node->children) {
		const struct quota_cell *below = add_cells(arena, child, like);
		cell->subtree += below->subtree - quota_kept(below);
	}
	return cell;
}

struct quota_cell *quota_cell(struct quota_tree *tree, struct quota_node *node, const char *flavor,
                              const char *resource)
{
	const struct map *by_resource = map_get(&node->cells, flavor);
	struct quota_cell *cell = by_resource ? map_get(by_resource, resource) : NULL;
	if (cell)
		return cell;
	struct quota_cell like = {.flavor = arena_strdup(tree->arena, flavor),
	                          .resource = arena_strdup(tree->arena, resource)};
	return quota_beside(add_cells(tree->arena, (struct quota_node *)quota_root(node), like), node);
}

void quota_fill(struct quota_tree *tree, struct quota_node *node)
{
	for (size_t i = 0; node->object && i < node->object->groups.count; i++)
		EACH_AT(quota, node->object->groups.items[i].flavors)
			EACH_AT(amount, quota->nominal)
				quota_cell(tree, node, quota->flavor, amount->name);
	EACH(child, node->children)
		quota_fill(tree, child);
}

struct quota_cell *quota_beside(const struct quota_cell *cell, const struct quota_node *node)
{
	return node->columns.items[cell->column];
}

bool has_several_flavors(const struct quota_node *queue)
{
	EACH_AT(group, queue->object->groups)
		if (group->flavors.count > 1)
			return true;
	return false;
}

bool quota_is_within(const struct quota_node *node, const struct quota_node *top)
{
	while (node && node != top)
		node = node->parent;
	return node;
}

const struct quota_node *quota_side_of(const struct quota_node *node,
                                       const struct quota_node *other)
{
	while (node->parent && !quota_is_within(other, node->parent))
		node = node->parent;
	return node;
}

quantity quota_kept(const struct quota_cell *cell)
{
	return cell->lending ? GREATER(0, cell->subtree - cell->lending->value) : 0;
}

static quantity used_of_parent(const struct quota_cell *cell)
{
	quantity beyond = cell->used - quota_kept(cell);
	return GREATER(0, beyond);
}

void quota_charge(struct quota_cell *cell, quantity amount)
{
	for (; cell; cell = cell->parent) {
		quantity before = used_of_parent(cell);
		cell->used += amount;
		amount = used_of_parent(cell) - before;
	}
}

quantity quota_available(const struct quota_cell *cell)
{
	if (!cell->parent)
		return cell->subtree - cell->used;
	quantity kept = quota_kept(cell), shared = quota_available(cell->parent);
	if (cell->borrowing) {
		quantity allowed = cell->subtree - kept - used_of_parent(cell) + cell->borrowing->value;
		shared = LESSER(shared, allowed);
	}
	return GREATER(0, kept - cell->used) + shared;
}

quantity quota_ceiling(const struct quota_cell *cell)
{
	return cell->subtree + cell->borrowing->value;
}

quantity quota_potential(const struct quota_cell *cell)
{
	if (!cell->parent)
		return cell->subtree;
	quantity reachable = quota_kept(cell) + quota_potential(cell->parent);
	return cell->borrowing ? LESSER(reachable, quota_ceiling(cell)) : reachable;
}

/* Adds each flavor with an entry for the resource to `seen`, and if it is new to `lenders`. */
static void find_lenders(struct arena *arena, const struct quota_node *node, const char *resource,
                         struct map *seen, lender_list *lenders)
{
	for (size_t i = 0; node->object && i < node->object->groups.count; i++) {
		EACH_AT(quota, node->object->groups.items[i].flavors) {
			const struct amount *nominal = resources_find(quota->nominal, resource);
			if (!nominal || map_get(seen, quota->flavor) || (lenders && !nominal->value))
				continue;
			map_put(arena, seen, quota->flavor, node);
			if (lenders)
				PUSH(arena, *lenders, (struct lender){quota->flavor, node->object});
		}
	}
	EACH(child, node->children)
		find_lenders(arena, child, resource, seen, lenders);
}

lender_list quota_in_unlisted_flavors(struct arena *arena, const struct quota_node *queue,
                                      const char *resource)
{
	struct map seen = {0};
	lender_list lenders = {0};
	if (!resource || !queue->parent)
		return lenders;
	find_lenders(arena, queue, resource, &seen, NULL);
	find_lenders(arena, quota_root(queue), resource, &seen, &lenders);
	return lenders;
}
