#include "rules/volcano/predicates.h"

#include "core/base/text.h"
#include "rules/volcano/arguments.h"
#include "rules/volcano/devices.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/hierarchy.h"

static bool queue_admits(const void *context, const struct node_state *node_state)
{
	const struct queue *queue = context;
	const char *group = text_or(label_value(node_state->node->meta.labels, NODE_GROUP_LABEL), "");
	if (strings_have(queue->anti_affinity.preferred, group))
		return true;
	return (strings_have(queue->affinity.required, group) ||
	        strings_have(queue->affinity.preferred, group)) &&
	       !strings_have(queue->anti_affinity.required, group);
}

static bool is_ungrouped(const void *context, const struct node_state *node_state)
{
	(void)context;
	return !label_value(node_state->node->meta.labels, NODE_GROUP_LABEL);
}

static const char *queue_named_by_pod(struct world *world, const struct gang *gang)
{
	if (gang->job_state->job && job_project(gang->job_state->job) == PROJECT_VOLCANO)
		return gang_queue(world, gang);
	if (!gang->tasks.count)
		return NULL;
	const struct task *task = gang->tasks.items[0];
	return text_or(label_value(task->labels, "volcano.sh/queue-name"),
	               text_or(task_annotation(task, "volcano.sh/queue-name"),
	                       task_annotation(task, VOLCANO_QUEUE_ANNOTATION)));
}

static void add_node_groups(struct volcano_scheduler *scheduler, const struct gang *gang,
                            struct node_policy *policy)
{
	struct world *world = scheduler->world;
	const struct plugin *plugin = volcano_plugin(scheduler, "nodegroup", "enablePredicate");
	bool reads_group = volcano_has(&scheduler->rules, NODEGROUP_READS_GROUP_QUEUE);
	const char *name = reads_group ? gang_queue(world, gang) : queue_named_by_pod(world, gang);
	const struct queue *queue =
		plugin ? AS(queue, snapshot_find(world->snapshot, KIND_QUEUE, NULL, name)) : NULL;
	if (!queue)
		return;
	const struct queue *source = queue;
	for (int depth = 0; reads_group && plugin_is_hierarchical(plugin) && source &&
	                    !source->has_affinity && depth < DEEPEST_QUEUE;
	     depth++)
		source =
			AS(queue, snapshot_find(world->snapshot, KIND_QUEUE, NULL, queue_parent_name(source)));
	queue = source ? source : queue;
	bool is_lenient = reads_group && !plugin_flag(plugin, "strict", scheduler->release, true);
	policy->admits = !queue->has_affinity && is_lenient ? is_ungrouped : queue_admits;
	policy->context = queue;
}

static uint64_t filters_without_predicates(void)
{
	return filter_bit(&claim_filter) | filter_bit(&binding_filter) | filter_bit(&scope_filter) |
	       filter_bit(&resource_filter) | filter_bit(&node_group_filter);
}

static bool ignores_claims_of(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	EACH(task, gang->tasks)
		if (task->shape->spec->device_claims.count)
			return volcano_device_support(scheduler) > DEVICES_MAY_BE_ALLOCATED;
	return false;
}

struct node_policy volcano_node_policy(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	static const struct {
		const struct node_filter *filter;
		const char *argument;
	} switchable[] = {
		{&selector_filter, "predicate.NodeAffinityEnable"},
		{&host_port_filter, "predicate.NodePortsEnable"},
		{&taint_filter, "predicate.TaintTolerationEnable"},
		{&pod_affinity_filter, "predicate.PodAffinityEnable"},
		{&pod_anti_affinity_filter, "predicate.PodAffinityEnable"},
		{&spread_filter, "predicate.PodTopologySpreadEnable"},
	};
	const struct plugin *plugin = volcano_plugin(scheduler, "predicates", "enablePredicate");
	struct node_policy policy = {.filters = plugin ? EVERY_FILTER : filters_without_predicates(),
	                             .scope = &scheduler->scope};
	for (size_t i = 0;
	     i < ARRAY_SIZE(switchable) && volcano_has(&scheduler->rules, FILTERS_CAN_BE_DISABLED); i++)
		if (!plugin_flag(plugin, switchable[i].argument, scheduler->release, true))
			policy.filters &= ~filter_bit(switchable[i].filter);
	if (!volcano_has(&scheduler->rules, CHECKS_TOPOLOGY_SPREAD))
		policy.filters &= ~filter_bit(&spread_filter);
	if (gang && ignores_claims_of(scheduler, gang))
		policy.filters &= ~(filter_bit(&device_claim_filter) | filter_bit(&device_match_filter) |
		                    filter_bit(&device_filter) | filter_bit(&free_device_filter));
	if (gang)
		add_node_groups(scheduler, gang, &policy);
	return policy;
}

static bool share_a_node(struct world *world, const struct node_policy *policy,
                         const struct task *a, const struct task *b)
{
	const struct node_query first = {world, policy, a}, second = {world, policy, b};
	const node_state_list *node_states = matching_nodes(&first);
	EACH(node_state, *node_states)
		if (!filter_against(&second, node_state))
			return true;
	return !node_states->count || !matching_nodes(&second)->count;
}

bool shared_failures_leave_no_node(struct volcano_scheduler *scheduler,
                                   const struct node_policy *policy, task_list tasks)
{
	struct volcano_rules *rules = &scheduler->rules;
	struct world *world = scheduler->world;
	if (!volcano_has(rules, PODS_SHARE_NODE_FAILURES) ||
	    scheduler->scope.seen.count > ALWAYS_TESTED_NODES)
		return false;
	const struct task *first = NULL;
	EACH(task, tasks) {
		if (task_role_key(task) || task_is_best_effort(scheduler, task))
			continue;
		if (first && task->shape != first->shape && !share_a_node(world, policy, first, task))
			return volcano_suffers(rules, PODS_SHARE_NODE_FAILURES);
		first = first ? first : task;
	}
	return false;
}
