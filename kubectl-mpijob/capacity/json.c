#include "core/base/text.h"
#include "core/objects/kueue_objects.h"
#include "kubectl-mpijob/capacity/capacity.h"

static void add_number(struct arena *arena, struct node *map, const char *key, double value)
{
	node_add(map, key, node_new_number(arena, value));
}

static void add_resources(struct arena *arena, struct node *map, resources amounts)
{
	EACH_AT(amount, amounts)
		add_number(arena, map, amount->name, quantity_real(amount->value));
}

static void add_amounts(struct arena *arena, struct node *map, idle_amounts amounts)
{
	struct node *idle = node_add_map(arena, map, "idle"),
				*total = node_add_map(arena, map, "allocatable");
	EACH_AT(amount, amounts) {
		add_number(arena, idle, amount->resource, amount->idle);
		add_number(arena, total, amount->resource, amount->total);
	}
}

static void add_idle(struct arena *arena, struct node *document, const struct idle *idle)
{
	add_amounts(arena, document, idle->amounts);
	struct node *list = node_add(document, "products", node_new(arena, NODE_LIST));
	EACH(product, idle->products) {
		struct node *map = node_add_map(arena, list, NULL);
		node_add_text(arena, map, "name", product->name);
		node_add_text(arena, map, "resource", product->resource);
		add_number(arena, map, "nodes", (double)product->nodes);
		add_number(arena, map, "idle", product->idle);
		add_number(arena, map, "allocatable", product->total);
	}
	list = node_add(document, "nodes", node_new(arena, NODE_LIST));
	EACH_AT(node, idle->nodes) {
		struct node *map = node_add_map(arena, list, NULL);
		node_add_text(arena, map, "name", node->node->meta.name);
		node_add_text(arena, map, "product", node->product);
		add_amounts(arena, map, node->amounts);
		node_add(map, "cordoned", node_new_boolean(arena, node->node->cordoned));
		struct node *taints = node_add(map, "taints", node_new(arena, NODE_LIST));
		EACH_AT(taint, node->node->taints)
			node_add_text(arena, taints, NULL, taint_text(arena, taint));
	}
}

static void add_stranding(struct arena *arena, struct node *map, const struct sizing *sizing)
{
	const struct stranding *stranding = &sizing->stranding;
	add_resources(arena, node_add_map(arena, map, "worker"), sizing->worker);
	add_number(arena, map, "fragmentation", stranding->fragmentation);
	add_number(arena, map, "taints", stranding->taints);
	add_number(arena, map, "selectors", stranding->selectors);
	add_number(arena, map, "quota", stranding->quota);
	add_number(arena, map, "onPartlyUsedNodes", stranding->scattered);
	add_number(arena, map, "mostOnOneNode", stranding->most_on_one);
}

static void add_largest(struct arena *arena, struct node *map, const struct capacity *capacity,
                        size_t index, bool may_evict)
{
	struct node *largest = node_add_map(arena, map, may_evict ? "largestByEvicting" : "largest");
	EACH_AT(sizing, capacity->sizings) {
		const struct lane *lane = &sizing->lanes.items[index];
		const struct reach *reach = may_evict ? &lane->evicting : &lane->peaceful;
		if (reach_is_unknown(reach))
			continue;
		if (capacity->job)
			add_resources(arena, largest, sized_demand(arena, lane->specimen, reach->workers));
		else
			add_number(arena, largest, sizing->resource, (double)reach->workers);
	}
}

static struct node *workers_json(struct arena *arena, const struct reach *reach)
{
	return reach_is_unknown(reach) ? node_new(arena, NODE_NULL)
	                               : node_new_integer(arena, reach->workers);
}

static void add_lane(struct arena *arena, struct node *map, const struct capacity *capacity,
                     size_t index)
{
	const struct lane *lane = &capacity->sizings.items[0].lanes.items[index];
	const struct object *queue = lane->queue;
	node_add_text(arena, map, "name", queue ? queue->name : NULL);
	node_add_text(arena, map, "kind", queue ? kind_info(queue->kind)->name : NULL);
	node_add_text(arena, map, "namespace", queue ? text_or(queue->namespace, NULL) : NULL);
	if (queue && queue->kind == KIND_LOCAL_QUEUE)
		node_add_text(arena, map, "clusterQueue", AS(local_queue, queue)->cluster_queue);
	node_add_text(arena, map, "field", lane->field);
	add_largest(arena, map, capacity, index, false);
	add_largest(arena, map, capacity, index, true);
	node_add(map, "workers", workers_json(arena, &lane->peaceful));
	node_add(map, "workersByEvicting", workers_json(arena, &lane->evicting));
	node_add(map, "exact", node_new_boolean(arena, reach_is_exact(&lane->evicting)));
	struct node *victims = node_add(map, "evicts", node_new(arena, NODE_LIST));
	EACH_AT(victim, lane->evicting.victims) {
		struct node *entry = node_add_map(arena, victims, NULL);
		node_add_text(arena, entry, "kind", victim->kind);
		node_add_text(arena, entry, "namespace", victim->namespace);
		node_add_text(arena, entry, "name", victim->name);
	}
	const struct cause *lead = lane->evicting.beyond ? lane->evicting.beyond->lead : NULL;
	struct node *limit = node_add(map, "limit", node_new(arena, lead ? NODE_MAP : NODE_NULL));
	if (lead) {
		node_add_text(arena, limit, "id", cause_info(lead->id)->id);
		node_add_text(arena, limit, "message", lead->message);
	}
}

void print_capacity_json(struct arena *arena, const struct capacity *capacity)
{
	struct node *document = node_new(arena, NODE_MAP);
	add_idle(arena, document, &capacity->idle);
	struct node *stranded = node_add_map(arena, document, "stranded");
	EACH_AT(sizing, capacity->sizings)
		if (capacity->idle.amounts.count)
			add_stranding(arena, node_add_map(arena, stranded, sizing->resource), sizing);
	struct node *queues = node_add(document, "queues", node_new(arena, NODE_LIST));
	for (size_t i = 0; i < capacity->sizings.items[0].lanes.count; i++)
		add_lane(arena, node_add_map(arena, queues, NULL), capacity, i);
	node_add_texts(arena, document, "unread", gap_texts(arena, capacity->unread));
	json_print(document, JSON_INDENTED);
}
