#include "core/objects/volcano_objects.h"

#include "core/base/text.h"

void decode_pod_group(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct pod_group *group = (struct pod_group *)object;
	const struct node *spec = node_get(node, "spec");
	group->min_member = node_integer(node_get(spec, "minMember"), 0);
	group->min_resources = decode_resources(decoder, node_get(spec, "minResources"));
	group->min_task_member = decode_resources(decoder, node_get(spec, "minTaskMember"));
	group->queue = decode_text(decoder, spec, "queue");
	group->priority_class = decode_text(decoder, spec, "priorityClassName");
	group->phase = decode_text(decoder, node, "status.phase");
	group->topology = decode_network_topology(decoder, spec);
	LIST(struct subgroup_policy) policies = {0};
	EACH_CHILD(item, node_get(spec, "subGroupPolicy"))
		PUSH(decoder->scratch, policies,
		     (struct subgroup_policy){text_or(decode_text(decoder, item, "name"), ""),
		                              decode_selector(decoder, node_get(item, "labelSelector")),
		                              decode_strings(decoder, node_get(item, "matchLabelKeys")),
		                              node_integer(node_get(item, "subGroupSize"), 1),
		                              node_integer(node_get(item, "minSubGroups"), 0),
		                              decode_network_topology(decoder, item)});
	POOL_LIST(decoder->pool, group->subgroups, policies);
}

static struct node_groups decode_node_groups(struct decoder *decoder, const struct node *node)
{
	return (struct node_groups){
		decode_strings(decoder, node_get(node, "requiredDuringSchedulingIgnoredDuringExecution")),
		decode_strings(decoder, node_get(node, "preferredDuringSchedulingIgnoredDuringExecution"))};
}

void decode_queue(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct queue *queue = (struct queue *)object;
	const struct node *spec = node_get(node, "spec"), *affinity = node_get(spec, "affinity");
	int64_t weight = node_integer(node_get(spec, "weight"), 1);
	queue->weight = GREATER(1, LESSER(weight, INT32_MAX));
	queue->priority = node_integer(node_get(spec, "priority"), 0);
	queue->capability = decode_resources(decoder, node_get(spec, "capability"));
	queue->deserved = decode_resources(decoder, node_get(spec, "deserved"));
	queue->guarantee = decode_resources(decoder, node_find(spec, "guarantee.resource"));
	queue->reported_allocated = decode_resources(decoder, node_find(node, "status.allocated"));
	queue->parent = text_or(decode_text(decoder, spec, "parent"), NULL);
	queue->state = decode_text(decoder, node, "status.state");
	queue->reclaimable = node_boolean(node_get(spec, "reclaimable"), true);
	queue->has_affinity = affinity;
	queue->affinity = decode_node_groups(decoder, node_get(affinity, "nodeGroupAffinity"));
	queue->anti_affinity = decode_node_groups(decoder, node_get(affinity, "nodeGroupAntiAffinity"));
}

void decode_hyper_node(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct hyper_node *hyper_node = (struct hyper_node *)object;
	const struct node *spec = node_get(node, "spec");
	int64_t tier = node_integer(node_get(spec, "tier"), 0);
	hyper_node->tier = GREATER(0, LESSER(tier, INT32_MAX));
	hyper_node->tier_name = text_or(decode_text(decoder, spec, "tierName"), NULL);
	LIST(struct hyper_member) nodes = {0};
	string_list children = {0};
	EACH_CHILD(member, node_get(spec, "members")) {
		const char *name = decode_text(decoder, member, "selector.exactMatch.name");
		if (text_equal(node_text(member, "type"), "Node"))
			PUSH(decoder->scratch, nodes,
			     (struct hyper_member){
					 name, decode_text(decoder, member, "selector.regexMatch.pattern"),
					 decode_selector(decoder, node_find(member, "selector.labelMatch"))});
		else if (name)
			PUSH(decoder->scratch, children, name);
	}
	POOL_LIST(decoder->pool, hyper_node->nodes, nodes);
	POOL_LIST(decoder->pool, hyper_node->children, children);
}
