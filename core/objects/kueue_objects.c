#include "core/objects/kueue_objects.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "core/jobs/decode.h"

typedef LIST(struct flavor_usage) usage_list;
typedef LIST(struct placed_pods) placed_list;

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
		                           decode_column(decoder, node_get(item, "resources"), "total"),
		                           NULL});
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
	queue->evicts_before_next_flavor =
		text_among(node_text(spec, "flavorFungibility.whenCanPreempt"), "Preempt MayStopSearch");
	queue->flavor_preference = decode_text(decoder, spec, "flavorFungibility.preference");
	queue->borrowing_threshold = node_integer(
		node_find(spec, "preemption.borrowWithinCohort.maxPriorityThreshold"), INT64_MAX);
	quantity weight;
	queue->weight = quantity_of_node(node_find(spec, "fairSharing.weight"), &weight)
	                    ? quantity_real(weight)
	                    : 1;
	queue->orders_by_usage = text_equal(node_text(spec, "admissionScope.admissionMode"),
	                                    "UsageBasedAdmissionFairSharing");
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

void decode_topology(struct decoder *decoder, const struct node *node, struct object *object)
{
	((struct topology *)object)->levels =
		decode_plucked(decoder, node_find(node, "spec.levels"), "nodeLabel");
}

void decode_provisioning_request(struct decoder *decoder, const struct node *node,
                                 struct object *object)
{
	struct provisioning_request *request = (struct provisioning_request *)object;
	request->class_name = decode_text(decoder, node, "spec.provisioningClassName");
	request->templates =
		decode_plucked(decoder, node_find(node, "spec.podSets"), "podTemplateRef.name");
}

void decode_pod_template(struct decoder *decoder, const struct node *node, struct object *object)
{
	((struct pod_template *)object)->spec =
		decode_pod_spec(decoder, node_find(node, "template.spec"));
}

/* v1beta2 stores a slice of domains by column. Adds each as the row that v1beta1 has. */
static void expand_slice(struct arena *arena, const struct node *slice, struct node *domains)
{
	LIST(const struct node *) roots = {0};
	const struct node *columns = node_get(slice, "valuesPerLevel");
	const struct node *counts = node_find(slice, "podCounts.individual");
	const struct node *count = counts ? counts->first : NULL;
	size_t rows = 1;
	EACH_CHILD(column, columns) {
		const struct node *list = node_find(column, "individual.roots");
		PUSH(arena, roots, list ? list->first : NULL);
		rows = GREATER(rows, list ? list->count : 0);
	}
	for (; rows; rows--, count = count ? count->next : NULL) {
		struct node *domain = node_add(domains, NULL, node_new(arena, NODE_MAP));
		struct node *values = node_add(domain, "values", node_new(arena, NODE_LIST));
		const struct node *pods = count ? count : node_find(slice, "podCounts.universal");
		node_add(domain, "count", node_new_integer(arena, decode_count(pods, 0)));
		const struct node *column = columns ? columns->first : NULL;
		EACH_AT(root, roots) {
			const char *value = arena_printf(
				arena, "%s%s%s", text_or(node_text(column, "individual.prefix"), ""),
				text_or(*root ? node_string(*root) : node_text(column, "universal"), ""),
				text_or(node_text(column, "individual.suffix"), ""));
			node_add(values, NULL, node_new_string(arena, value));
			*root = *root ? (*root)->next : NULL;
			column = column ? column->next : NULL;
		}
	}
}

static void decode_placed(struct decoder *decoder, const struct node *assignment,
                          placed_list *placed)
{
	const struct node *topology = node_get(assignment, "topologyAssignment");
	if (!topology)
		return;
	struct node *expanded = node_new(decoder->scratch, NODE_LIST);
	EACH_CHILD(slice, node_get(topology, "slices"))
		expand_slice(decoder->scratch, slice, expanded);
	EACH_CHILD(domain, expanded->count ? expanded : node_get(topology, "domains")) {
		struct node *labels = node_new(decoder->scratch, NODE_MAP);
		const struct node *values = node_get(domain, "values");
		const struct node *value = values ? values->first : NULL;
		EACH_CHILD(level, node_get(topology, "levels")) {
			if (value && node_string(level) && node_string(value))
				node_add_text(decoder->scratch, labels, level->text, value->text);
			value = value ? value->next : NULL;
		}
		PUSH(decoder->scratch, *placed,
		     (struct placed_pods){decode_text(decoder, assignment, "name"),
		                          decode_labels(decoder, labels),
		                          decode_count(node_get(domain, "count"), 0)});
	}
}

/* Kueue goes by topologyRequest, which may hold more than the template's annotations do. */
static label_set with_topology_request(struct decoder *decoder, label_set annotations,
                                       const struct node *request)
{
	static const struct label fields[] = {
		{"required", KUEUE_REQUIRED_TOPOLOGY},
		{"preferred", KUEUE_PREFERRED_TOPOLOGY},
		{"unconstrained", KUEUE_UNCONSTRAINED_TOPOLOGY},
		{"podSetSliceRequiredTopology", KUEUE_SLICE_TOPOLOGY},
		{"podSetSliceSize", KUEUE_SLICE_SIZE},
		{"podSetGroupName", KUEUE_POD_SET_GROUP},
	};
	for (size_t i = 0; request && i < ARRAY_SIZE(fields); i++) {
		const struct node *value = node_get(request, fields[i].key);
		if (!value || label_value(annotations, fields[i].value))
			continue;
		const char *text = node_is(value, NODE_INT)
		                       ? arena_printf(decoder->scratch, "%" PRId64, value->integer)
		                   : node_boolean(value, false) ? "true"
		                                                : node_string(value);
		if (text)
			SPAN_APPEND(decoder->pool->arena, annotations,
			            (struct label){fields[i].value, pool_text(decoder->pool, text)});
	}
	return annotations;
}

static role_span decode_pod_sets(struct decoder *decoder, const struct node *root)
{
	role_span roles = decode_listed_roles(decoder, root, "podSets", "count", 1);
	role_list amended = {0};
	EACH(role, roles) {
		const struct node *written = node_at_pointer(root, role.pointer);
		role.annotations =
			with_topology_request(decoder, role.annotations, node_get(written, "topologyRequest"));
		role.min_available = decode_count(node_get(written, "minCount"), UNSET);
		PUSH(decoder->scratch, amended, role);
	}
	POOL_LIST(decoder->pool, roles, amended);
	return roles;
}

static void decode_admission(struct decoder *decoder, const struct node *admission,
                             struct workload *workload)
{
	usage_list usage = {0};
	placed_list placed = {0};
	EACH_CHILD(assignment, node_get(admission, "podSetAssignments")) {
		decode_placed(decoder, assignment, &placed);
		resources amounts = decode_resources(decoder, node_get(assignment, "resourceUsage"));
		EACH_AT(amount, amounts) {
			const char *flavor =
				node_string(node_get(node_get(assignment, "flavors"), amount->name));
			if (flavor)
				PUSH(decoder->scratch, usage,
				     (struct flavor_usage){pool_text(decoder->pool, flavor),
				                           {amount, 1},
				                           decode_text(decoder, assignment, "name")});
		}
	}
	POOL_LIST(decoder->pool, workload->usage, usage);
	POOL_LIST(decoder->pool, workload->placed, placed);
	workload->admitted_by = decode_text(decoder, admission, "clusterQueue");
}

void decode_workload(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct workload *workload = (struct workload *)object;
	const struct node *spec = node_get(node, "spec"), *status = node_get(node, "status");
	workload->pod_sets = decode_pod_sets(decoder, node);
	workload->queue = text_or(decode_text(decoder, spec, "queueName"), "");
	workload->priority = node_integer(node_get(spec, "priority"), 0);
	workload->deadline = node_integer(node_get(spec, "maximumExecutionTimeSeconds"), 0);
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
