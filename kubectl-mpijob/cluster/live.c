#include "kubectl-mpijob/cluster/live.h"

#include "core/base/text.h"
#include "core/jobs/trainjob.h"
#include "core/objects/component.h"
#include "core/objects/kueue_objects.h"
#include "core/objects/runtimes.h"
#include "core/objects/volcano_objects.h"
#include "kubectl-mpijob/cluster/claims.h"
#include "kubectl-mpijob/cluster/listing.h"
#include "rules/admission/priority.h"
#include "rules/admission/webhooks.h"
#include "rules/nodes/autoscaler.h"

enum { MOST_QUEUES_BY_NAME = 32 };

/* Where the projects' own manifests and charts put them. */
static const struct {
	const char *namespace, *name;
} stock_deployments[] = {
	{"mpi-operator", "mpi-operator"},
	{"kubeflow", "training-operator"},
	{"volcano-system", "volcano-scheduler"},
	{"volcano-system", "volcano-controllers"},
	{"kueue-system", "kueue-controller-manager"},
	{"scheduler-plugins", "scheduler-plugins-scheduler"},
};

static enum extent wanted_extent(const struct fetch *fetch, enum kind kind, enum depth depth,
                                 bool everywhere)
{
	const struct snapshot *snapshot = fetch->snapshot;
	const struct kind_info *info = kind_info(kind);
	if (info->fetch == FETCH_ON_DEMAND || (depth == DEPTH_JOBS && info->fetch == FETCH_WHEN_NEEDED))
		return EXTENT_UNREAD;
	/* A kind that the cluster lacks takes no request, and is then known to have no objects. */
	if (info->fetch == FETCH_IF_ASKED && snapshot_serves(snapshot, kind, NULL) != ANSWER_NO &&
	    (!fetch->reads_rare_jobs || !kind_is_job(kind)))
		return EXTENT_UNREAD;
	if (info->fetch == FETCH_FIRST)
		return EXTENT_ALL;
	if (!info->namespaced)
		return depth == DEPTH_CLUSTER ? EXTENT_ALL : EXTENT_UNREAD;
	bool matters_elsewhere =
		info->matters_elsewhere ? info->matters_elsewhere(snapshot) : !info->stays_in_namespace;
	return everywhere || (depth == DEPTH_CLUSTER && matters_elsewhere) ? EXTENT_ALL
	                                                                   : EXTENT_NAMESPACE;
}

/* A user who may not list a kind may still get one of its objects. */
static void fetch_if_missing(struct fetch *fetch, enum kind kind, const char *namespace,
                             const char *name)
{
	if (!snapshot_covers(fetch->snapshot, kind, namespace) &&
	    !snapshot_find(fetch->snapshot, kind, namespace, name))
		fetch_object(fetch, kind, namespace, name);
}

static bool read_components(struct fetch *fetch)
{
	struct shelf *shelves = fetch->snapshot->shelves;
	for (size_t i = 0; i < ARRAY_SIZE(stock_deployments); i++)
		fetch_if_missing(fetch, KIND_DEPLOYMENT, stock_deployments[i].namespace,
		                 stock_deployments[i].name);
	if (!fetch_wait(fetch))
		return false;
	EACH_DEPLOYMENT(deployment, fetch->snapshot)
		fetch_if_missing(fetch, KIND_CONFIG_MAP, deployment->meta.namespace,
		                 deployment->config_map);
	if (!fetch_wait(fetch))
		return false;
	/* A snapshot holds no ConfigMaps but the components', so these are all of them. */
	if (!shelves[KIND_CONFIG_MAP].why_unread) {
		shelves[KIND_CONFIG_MAP].extent = shelves[KIND_DEPLOYMENT].extent;
		shelves[KIND_CONFIG_MAP].why_unread = shelves[KIND_DEPLOYMENT].why_unread;
	}
	return true;
}

static void add_queue_name(struct fetch *fetch, string_list *names, const struct object *user,
                           const char *name)
{
	if (!text_empty(name) && names->count < MOST_QUEUES_BY_NAME &&
	    text_equal(user->namespace, fetch->snapshot->namespace))
		string_list_add_once(&fetch->arena, names, name);
}

/* A snapshot holds no EndpointSlices but those of webhooks, so these are all of them. */
static void list_webhook_endpoints(struct fetch *fetch)
{
	string_list names = guarding_service_names(&fetch->arena, fetch->snapshot);
	const char *listed = "";
	EACH(name, names)
		listed = arena_printf(&fetch->arena, "%s%s%s", listed, *listed ? "," : "", name);
	if (names.count)
		listing_start(fetch, KIND_ENDPOINT_SLICE, EXTENT_ALL,
		              arena_printf(&fetch->arena, SERVICE_NAME_LABEL " in (%s)", listed));
}

static bool asks_for_topology(const struct object *object)
{
	bool asks = false;
	if (object->kind == KIND_POD_GROUP) {
		asks = AS(pod_group, object)->topology;
		EACH_AT(policy, AS(pod_group, object)->subgroups)
			asks = asks || policy->topology;
	} else if (kind_is_job(object->kind)) {
		asks = AS(job, object)->topology;
		EACH_AT(role, AS(job, object)->roles)
			asks = asks || (role->partitions && role->partitions->topology) ||
			       label_value(role->annotations, TOPOLOGY_TIER_ANNOTATION);
	}
	return asks;
}

/* What only some of Volcano's jobs and configurations call for. */
static void read_for_volcano(struct fetch *fetch)
{
	const struct snapshot *snapshot = fetch->snapshot;
	bool uses_topology = false, may_lack_pods = false;
	if (snapshot_serves(snapshot, KIND_POD_GROUP, NULL) == ANSWER_NO)
		return;
	for (enum kind kind = 0; kind <= KIND_POD_GROUP; kind++)
		EACH(object, snapshot->shelves[kind].objects)
			uses_topology = uses_topology || asks_for_topology(object);
	EACH(object, fetch->expected) {
		uses_topology = uses_topology || asks_for_topology(object);
		may_lack_pods = may_lack_pods || kind_is_job(object->kind);
	}
	EACH_OBJECT(pod_group, group, snapshot, KIND_POD_GROUP)
		may_lack_pods = may_lack_pods || text_equal(group->phase, "Pending");
	if (uses_topology)
		listing_start(fetch, KIND_HYPER_NODE, EXTENT_ALL, NULL);
	if (may_lack_pods && !component_deployment(snapshot, COMPONENT_AUTOSCALER))
		fetch_hint(fetch, KIND_CONFIG_MAP, AUTOSCALER_STATUS_NAMESPACE, AUTOSCALER_STATUS_NAME);
}

static bool volcano_uses_budgets(const struct snapshot *snapshot)
{
	EACH_DEPLOYMENT(deployment, snapshot)
		if (text_contains(deployment_config(snapshot, deployment), "pdb"))
			return snapshot_serves(snapshot, KIND_POD_GROUP, NULL) != ANSWER_NO;
	return false;
}

static void read_for_kueue(struct fetch *fetch, bool everywhere)
{
	bool uses_topology = false, provisions = false;
	EACH_OBJECT(resource_flavor, flavor, fetch->snapshot, KIND_RESOURCE_FLAVOR)
		uses_topology = uses_topology || flavor->topology;
	EACH(object, fetch->expected)
		uses_topology = uses_topology || (object->kind == KIND_RESOURCE_FLAVOR &&
		                                  AS(resource_flavor, object)->topology);
	EACH_OBJECT(workload, workload, fetch->snapshot, KIND_WORKLOAD)
		EACH_AT(check, workload->checks)
			provisions = provisions || !text_equal(check->state, "Ready");
	if (uses_topology)
		listing_start(fetch, KIND_TOPOLOGY, EXTENT_ALL, NULL);
	if (!provisions ||
	    snapshot_serves(fetch->snapshot, KIND_PROVISIONING_REQUEST, NULL) == ANSWER_NO)
		return;
	enum extent extent = everywhere ? EXTENT_ALL : EXTENT_NAMESPACE;
	listing_start(fetch, KIND_PROVISIONING_REQUEST, extent, NULL);
	listing_start(fetch, KIND_POD_TEMPLATE, extent, NULL);
}

static bool has_any(const struct fetch *fetch, enum kind kind)
{
	EACH(object, fetch->expected)
		if (object->kind == kind)
			return true;
	return fetch->snapshot->shelves[kind].objects.count;
}

/* Before the other kinds on demand, since a runtime holds the pods that may call for those. */
static bool read_for_steps(struct fetch *fetch, bool everywhere)
{
	enum kind kind = kind_with_runtime();
	bool has_runtime = has_any(fetch, kind);
	if (has_runtime) {
		listing_start(fetch, KIND_CLUSTER_RUNTIME, EXTENT_ALL, NULL);
		listing_start(fetch, KIND_RUNTIME, everywhere ? EXTENT_ALL : EXTENT_NAMESPACE, NULL);
		fetch_if_missing(fetch, KIND_DEPLOYMENT, TRAINER_NAMESPACE, TRAINER_DEPLOYMENT);
	}
	if (has_runtime || has_any(fetch, kind_of_type(job_types[kind]->child)))
		fetch_if_missing(fetch, KIND_DEPLOYMENT, has_runtime ? TRAINER_NAMESPACE : JOBSET_NAMESPACE,
		                 JOBSET_DEPLOYMENT);
	return fetch_wait(fetch);
}

static bool read_named_objects(struct fetch *fetch, bool everywhere)
{
	const struct snapshot *snapshot = fetch->snapshot;
	string_list queues = {0}, cluster_queues = {0};
	PUSH(&fetch->arena, queues, "default");
	EACH_OBJECT(pod_group, group, snapshot, KIND_POD_GROUP)
		add_queue_name(fetch, &queues, &group->meta, group->queue);
	for (enum kind kind = 0; kind_is_job(kind); kind++)
		EACH_OBJECT(job, job, snapshot, kind)
			add_queue_name(fetch, &queues, &job->meta, job->policy.queue);
	EACH_OBJECT(local_queue, queue, snapshot, KIND_LOCAL_QUEUE)
		add_queue_name(fetch, &cluster_queues, &queue->meta, queue->cluster_queue);
	list_webhook_endpoints(fetch);
	read_for_volcano(fetch);
	read_for_kueue(fetch, everywhere);
	read_for_claims(fetch, everywhere);
	if (volcano_uses_budgets(snapshot) || preemption_is_in_play(&fetch->arena, snapshot))
		listing_start(fetch, KIND_DISRUPTION_BUDGET, EXTENT_ALL, NULL);
	fetch_if_missing(fetch, KIND_NAMESPACE, NULL, snapshot->namespace);
	EACH(name, queues)
		fetch_if_missing(fetch, KIND_QUEUE, NULL, name);
	EACH(name, cluster_queues)
		fetch_if_missing(fetch, KIND_CLUSTER_QUEUE, NULL, name);
	return fetch_wait(fetch);
}

/* A Service that has no ready endpoint may need none, or may be gone with its product. */
static bool read_webhook_services(struct fetch *fetch)
{
	if (dead_webhooks(&fetch->arena, fetch->snapshot).count)
		listing_start(fetch, KIND_SERVICE, EXTENT_ALL, NULL);
	return fetch_wait(fetch);
}

bool live_read(struct fetch *fetch, enum depth depth, bool everywhere)
{
	const struct shelf *config_maps = &fetch->snapshot->shelves[KIND_CONFIG_MAP];
	/* Pods take longest, so they start first. */
	listing_start(fetch, KIND_POD, wanted_extent(fetch, KIND_POD, depth, everywhere), NULL);
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (kind != KIND_POD)
			listing_start(fetch, kind, wanted_extent(fetch, kind, depth, everywhere), NULL);
	bool has_components = config_maps->extent == EXTENT_ALL || config_maps->why_unread;
	return fetch_wait(fetch) && (has_components || read_components(fetch)) &&
	       (depth != DEPTH_CLUSTER ||
	        (read_for_steps(fetch, everywhere) && read_named_objects(fetch, everywhere) &&
	         read_webhook_services(fetch)));
}
