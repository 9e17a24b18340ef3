#include "core/objects/kueue_objects.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "core/jobs/decode.h"

typedef LIST(struct flavor_usage) usage_list;

static const char *decode_policy(struct decoder *decoder, const struct node *node, const char *path)
{
	const char *policy = decode_text(decoder, node, path);
	return text_empty(policy) || text_among(policy, "None Never") ? NULL : policy;
}

/* One column of a list such as [{name: cpu, nominalQuota: 8}]. */
static resources decode_column(struct decoder *decoder, const struct node *rows, const char *column)
{
	struct node *map = node_new(decoder->scratch, NODE_MAP);
	EACH_CHILD(row, rows)
		if (node_text(row, "name") && node_get(row, column))
			node_add(map, node_text(row, "name"),
			         node_copy(decoder->scratch, node_get(row, column)));
	return decode_resources(decoder, map);
}

static struct resource_group decode_group(struct decoder *decoder, const struct node *node)
{
	struct resource_group group = {.covered =
	                                   decode_strings(decoder, node_get(node, "coveredResources"))};
	LIST(struct flavor_quota) flavors = {0};
	EACH_CHILD(item, node_get(node, "flavors")) {
		const struct node *rows = node_get(item, "resources");
		PUSH(decoder->scratch, flavors,
		     (struct flavor_quota){text_or(decode_text(decoder, item, "name"), ""),
		                           decode_column(decoder, rows, "nominalQuota"),
		                           decode_column(decoder, rows, "borrowingLimit"),
		                           decode_column(decoder, rows, "lendingLimit")});
	}
	POOL_LIST(decoder->pool, group.flavors, flavors);
	return group;
}

static void decode_check_rules(struct decoder *decoder, const struct node *spec,
                               struct cluster_queue *queue)
{
	LIST(struct check_rule) checks = {0};
	struct strings names = decode_strings(decoder, node_get(spec, "admissionChecks"));
	EACH(name, names)
		PUSH(decoder->scratch, checks, (struct check_rule){name, {0}});
	EACH_CHILD(item, node_find(spec, "admissionChecksStrategy.admissionChecks"))
		PUSH(decoder->scratch, checks,
		     (struct check_rule){text_or(decode_text(decoder, item, "name"), ""),
		                         decode_strings(decoder, node_get(item, "onFlavors"))});
	POOL_LIST(decoder->pool, queue->checks, checks);
}

void decode_cluster_queue(struct decoder *decoder, const struct node *node, struct object *object)
{
	static const char *const parent_fields[] = {"cohortName", "cohort", "parentName", "parent"};
	struct cluster_queue *queue = (struct cluster_queue *)object;
	const struct node *spec = node_get(node, "spec");
	for (size_t i = 0; i < ARRAY_SIZE(parent_fields) && !queue->parent; i++)
		queue->parent = text_or(decode_text(decoder, spec, parent_fields[i]), NULL);
	LIST(struct resource_group) groups = {0};
	EACH_CHILD(item, node_get(spec, "resourceGroups"))
		PUSH(decoder->scratch, groups, decode_group(decoder, item));
	POOL_LIST(decoder->pool, queue->groups, groups);
	usage_list reserved = {0};
	EACH_CHILD(item, node_find(node, "status.flavorsReservation"))
		PUSH(decoder->scratch, reserved,
		     (struct flavor_usage){text_or(decode_text(decoder, item, "name"), ""),
		                           decode_column(decoder, node_get(item, "resources"), "total")});
	POOL_LIST(decoder->pool, queue->reserved, reserved);
	decode_check_rules(decoder, spec, queue);
	queue->namespace_selector = decode_selector(decoder, node_get(spec, "namespaceSelector"));
	queue->stop_policy = decode_policy(decoder, spec, "stopPolicy");
	queue->preempt_within = decode_policy(decoder, spec, "preemption.withinClusterQueue");
	queue->reclaim_within_cohort = decode_policy(decoder, spec, "preemption.reclaimWithinCohort");
	queue->preempt_to_borrow = decode_policy(decoder, spec, "preemption.borrowWithinCohort.policy");
	queue->strict_fifo = text_equal(node_text(spec, "queueingStrategy"), "StrictFIFO");
	queue->next_flavor_before_borrowing =
		text_equal(node_text(spec, "flavorFungibility.whenCanBorrow"), "TryNextFlavor");
}

void decode_local_queue(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct local_queue *queue = (struct local_queue *)object;
	queue->cluster_queue = text_or(decode_text(decoder, node, "spec.clusterQueue"), "");
	queue->stop_policy = decode_policy(decoder, node, "spec.stopPolicy");
}

void decode_resource_flavor(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct resource_flavor *flavor = (struct resource_flavor *)object;
	flavor->node_labels = decode_labels(decoder, node_find(node, "spec.nodeLabels"));
	flavor->taints = decode_taints(decoder, node_find(node, "spec.nodeTaints"));
	flavor->tolerations = decode_tolerations(decoder, node_find(node, "spec.tolerations"));
	flavor->topology = text_or(decode_text(decoder, node, "spec.topologyName"), NULL);
}

void decode_admission_check(struct decoder *decoder, const struct node *node, struct object *object)
{
	((struct admission_check *)object)->controller =
		decode_text(decoder, node, "spec.controllerName");
}

static void decode_admission(struct decoder *decoder, const struct node *admission,
                             struct workload *workload)
{
	usage_list usage = {0};
	EACH_CHILD(assignment, node_get(admission, "podSetAssignments")) {
		resources amounts = decode_resources(decoder, node_get(assignment, "resourceUsage"));
		EACH_AT(amount, amounts) {
			const char *flavor =
				node_string(node_get(node_get(assignment, "flavors"), amount->name));
			if (flavor)
				PUSH(decoder->scratch, usage,
				     (struct flavor_usage){pool_text(decoder->pool, flavor), {amount, 1}});
		}
	}
	POOL_LIST(decoder->pool, workload->usage, usage);
	workload->admitted_by = decode_text(decoder, admission, "clusterQueue");
}

void decode_workload(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct workload *workload = (struct workload *)object;
	const struct node *spec = node_get(node, "spec"), *status = node_get(node, "status");
	workload->pod_sets = decode_listed_roles(decoder, node, "podSets", "count", 1);
	workload->queue = text_or(decode_text(decoder, spec, "queueName"), "");
	workload->priority = node_integer(node_get(spec, "priority"), 0);
	workload->active = node_boolean(node_get(spec, "active"), true);
	workload->requeue_count = node_integer(node_find(status, "requeueState.count"), 0);
	workload->requeue_at = timestamp_parse(node_text(status, "requeueState.requeueAt"));
	decode_admission(decoder, node_get(status, "admission"), workload);
	LIST(resources) requests = {0};
	EACH_CHILD(item, node_get(status, "resourceRequests"))
		PUSH(decoder->scratch, requests, decode_resources(decoder, node_get(item, "resources")));
	POOL_LIST(decoder->pool, workload->requests, requests);
	LIST(struct check_state) checks = {0};
	EACH_CHILD(item, node_get(status, "admissionChecks"))
		PUSH(decoder->scratch, checks,
		     (struct check_state){text_or(decode_text(decoder, item, "name"), ""),
		                          text_or(decode_text(decoder, item, "state"), "Pending"),
		                          decode_text(decoder, item, "message")});
	POOL_LIST(decoder->pool, workload->checks, checks);
}
