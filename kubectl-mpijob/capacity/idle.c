#include "kubectl-mpijob/capacity/idle.h"

#include "core/base/text.h"
#include "rules/kube_scheduler/state.h"
#include "rules/nodes/packing.h"

static const char *product_of(const struct cluster_node *node)
{
	static const char *const labels[] = {
		"nvidia.com/gpu.product",           "amd.com/gpu.product-name",
		"cloud.google.com/gke-accelerator", "karpenter.k8s.aws/instance-gpu-name",
		"k8s.amazonaws.com/accelerator",    "accelerator"};
	const char *product = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(labels) && !product; i++)
		product = label_value(node->meta.labels, labels[i]);
	return product;
}

static struct idle_amount amount_on(const struct world *world, const struct node_state *node_state,
                                    int dimension)
{
	double room = node_room(node_state, dimension, false);
	return (struct idle_amount){
		.resource = world->dimensions.names[dimension],
		.idle = dimension_units(dimension, GREATER(room, 0)),
		.total = dimension_units(dimension, node_state->allocatable.at[dimension])};
}

static struct idle_amount amount_in_cluster(const struct world *world, int dimension)
{
	struct idle_amount sum = {.resource = world->dimensions.names[dimension]};
	EACH(node_state, world->node_states) {
		struct idle_amount amount = amount_on(world, node_state, dimension);
		sum.idle += amount.idle;
		sum.total += amount.total;
	}
	return sum;
}

static int by_falling_total(const void *left, const void *right)
{
	const struct idle_amount *a = left, *b = right;
	return a->total != b->total ? COMPARE(b->total, a->total)
	                            : text_compare(a->resource, b->resource);
}

static void count_product(struct arena *arena, struct idle *idle, const char *name,
                          struct idle_amount amount)
{
	struct idle_product *product = NULL;
	EACH(known, idle->products)
		if (text_equal(known->name, name) && text_equal(known->resource, amount.resource))
			product = known;
	if (!product) {
		product = NEW(arena, struct idle_product);
		*product = (struct idle_product){.name = name, .resource = amount.resource};
		PUSH(arena, idle->products, product);
	}
	product->nodes++;
	product->idle += amount.idle;
	product->total += amount.total;
}

struct idle measure_idle(struct arena *arena, struct world *world)
{
	struct idle idle = {0};
	for (int d = 0; d < world->dimensions.count; d++) {
		struct idle_amount amount = amount_in_cluster(world, d);
		if (resource_is_accelerator(amount.resource) && amount.total > 0)
			PUSH(arena, idle.amounts, amount);
	}
	SORT(idle.amounts, by_falling_total);
	idle.gpu_kinds = idle.amounts.count;
	PUSH(arena, idle.amounts, amount_in_cluster(world, DIM_CPU));
	PUSH(arena, idle.amounts, amount_in_cluster(world, DIM_MEMORY));
	EACH(node_state, world->node_states) {
		struct idle_node node = {.node = node_state->node, .product = product_of(node_state->node)};
		EACH_AT(kind, idle.amounts) {
			struct idle_amount amount =
				amount_on(world, node_state, dimension_of(&world->dimensions, kind->resource));
			if (node.amounts.count < idle.gpu_kinds && amount.total > 0)
				count_product(arena, &idle, node.product, amount);
			PUSH(arena, node.amounts, amount);
		}
		PUSH(arena, idle.nodes, node);
	}
	return idle;
}

struct stranding measure_stranding(struct arena *arena, struct world *world,
                                   const struct task *worker, const char *resource)
{
	struct stranding found = {0};
	const struct node_query query = {
		.world = world, .policy = &kube_scheduler_policy, .task = worker};
	int dimension = dimension_of(&world->dimensions, resource);
	if (dimension == NO_DIMENSION)
		return found;
	double each = dimension_units(dimension, demand_amount(worker->shape->demand, dimension));
	EACH(node_state, world->node_states) {
		struct idle_amount amount = amount_on(world, node_state, dimension);
		const struct node_filter *filter = filter_against(&query, node_state);
		if (filter) {
			const struct taint *taint =
				untolerated_taint(node_state->node->taints, worker->shape->spec->tolerations);
			bool is_tainted = filter == &taint_filter || filter == &cordon_filter;
			*(is_tainted ? &found.taints : &found.selectors) += amount.idle;
			if (is_tainted && amount.idle > 0)
				string_list_add_once(arena, &found.taint_texts,
				                     filter == &cordon_filter || !taint ? "a cordon"
				                                                        : taint_text(arena, taint));
			continue;
		}
		size_t slots = node_slots(node_state, worker->shape, false);
		found.slots += (int64_t)slots;
		found.usable += (double)slots * each;
		found.fragmentation += GREATER(amount.idle - (double)slots * each, 0);
		found.scattered += amount.idle < amount.total ? amount.idle : 0;
		found.most_on_one = GREATER(found.most_on_one, slots ? amount.idle : 0);
	}
	return found;
}
