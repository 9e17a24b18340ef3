/* All that the program knows of each kind of object: a row here, or for a job its type. */

#include "core/jobs/trainjob.h"
#include "core/objects/component.h"
#include "core/objects/device_objects.h"
#include "core/objects/kind.h"
#include "core/objects/kubernetes_objects.h"
#include "core/objects/kueue_objects.h"
#include "core/objects/network_policy.h"
#include "core/objects/storage_objects.h"
#include "core/objects/volcano_objects.h"
#include "core/objects/webhook_objects.h"

static bool always(const struct object *object)
{
	(void)object;
	return true;
}

/* No fix edits what already runs, or belongs to no known component. */
static bool is_not_admitted(const struct object *workload)
{
	return !object_is(workload, "Admitted");
}

static bool is_a_component(const struct object *deployment)
{
	return AS(deployment, deployment)->component != COMPONENT_NONE;
}

static bool may_have_volcano(const struct snapshot *snapshot)
{
	return snapshot_serves(snapshot, KIND_POD_GROUP, NULL) != ANSWER_NO;
}

static bool may_have_kueue(const struct snapshot *snapshot)
{
	return snapshot_serves(snapshot, KIND_WORKLOAD, NULL) != ANSWER_NO;
}

/* clang-format off */
/* Pods that exist are valid, and many, so they keep only what places them. */

static const struct saved_fields pod_spec = {
	DROP_OTHERS, SAVED_PLACEMENT,
	SAVED_PARTS({"containers initContainers", ONLY("name image resources restartPolicy ports")},
	      {"volumes", SAVED(DROP_OTHERS, "name persistentVolumeClaim",
	           {"ephemeral", WITHIN({"volumeClaimTemplate",
	                                 WITHIN({"spec", ONLY(SAVED_VOLUME_REQUEST)})})})})};

static const struct saved_fields container_state = {
	DROP_OTHERS, "",
	SAVED_PARTS({"waiting", ONLY("reason message")},
	      {"running terminated", ONLY("reason exitCode startedAt finishedAt")})};

static const struct saved_fields pod_status = {
	DROP_OTHERS, "phase podIP reason startTime nominatedNodeName resourceClaimStatuses",
	SAVED_PARTS({"conditions", &saved_condition},
	      {"containerStatuses initContainerStatuses",
	       &(const struct saved_fields){DROP_OTHERS, "name ready restartCount",
	                             SAVED_PARTS({"state lastState", &container_state})}})};

/* The arguments and variables of the component's own container are put back by redact.c. */
static const struct saved_fields component_pod = {
	DROP_OTHERS, "serviceAccountName",
	SAVED_PARTS({"containers", ONLY("name image volumeMounts")}, {"volumes", ONLY("name configMap")})};

static const struct saved_fields deployment_spec = {
	DROP_OTHERS, "replicas",
	SAVED_PARTS({"template", WITHIN({"metadata", WITHIN({"labels", &saved_labels})},
	                          {"spec", &component_pod})})};

static const struct saved_fields definition_spec = {
	DROP_OTHERS, "group scope", SAVED_PARTS({"versions", ONLY("name served storage")})};

static const struct saved_fields webhook = {
	DROP_OTHERS, "name rules failurePolicy matchPolicy namespaceSelector objectSelector",
	SAVED_PARTS({"matchConditions", BLANK_BUT("name expression")},
	      {"clientConfig", WITHIN({"service", ONLY("name namespace")})})};

#define STATUS(kept) {"status", SAVED(DROP_OTHERS, kept, {"conditions", &saved_condition})}
#define SAVED_GROUP \
	SAVED_OBJECT("", STATUS("phase running succeeded failed"), \
		{"spec", ONLY("minMember minResources minTaskMember queue priorityClassName " \
		"networkTopology subGroupPolicy scheduleTimeoutSeconds")})
#define SAVED_STATE_ALONE \
	SAVED_OBJECT("", STATUS("phase"))
#define SAVED_QUOTA \
	SAVED_OBJECT("", {"spec", ONLY("hard scopes scopeSelector limits min max")}, \
		STATUS("hard used"))
#define SAVED_WEBHOOKS \
	SAVED_OBJECT("", {"webhooks", &webhook})
#define SAVED_DEPLOYMENT \
	SAVED_OBJECT("", {"spec", &deployment_spec}, STATUS("readyReplicas"))
#define SAVED_PRIORITY \
	SAVED_OBJECT("value globalDefault preemptionPolicy", STATUS(""))
#define SAVED_KUEUE_QUEUE \
	SAVED_OBJECT("", STATUS("flavorsReservation"), \
		{"spec", ONLY("clusterQueue cohort cohortName parent parentName " \
		"resourceGroups namespaceSelector queueingStrategy " \
		"stopPolicy preemption flavorFungibility fairSharing " \
		"admissionChecks admissionChecksStrategy admissionScope")})

#define DEVICE_API .group = "resource.k8s.io", .versions = "v1 v1beta2 v1beta1"
#define KUEUE "kueue.x-k8s.io"
#define KUEUE_VERSIONS "v1beta2 v1beta1"
#define DECODED(type, function) .size = sizeof(struct type), .decode = function

static const struct kind_info kinds[KIND_COUNT] = {
	[KIND_POD_GROUP] = {
		.name = "PodGroup", .group = "scheduling.volcano.sh",
		.plural = "podgroups", .versions = "v1beta1",
		.aliases = "podgroup podgroups pg", .namespaced = true,
		.custom = true, .is_often_a_child = true,
		DECODED(pod_group, decode_pod_group), .keeps_source = always,
		.saved = SAVED_GROUP},
	[KIND_COSCHEDULING_GROUP] = {
		.name = "PodGroup", .group = "scheduling.x-k8s.io",
		.plural = "podgroups", .versions = "v1alpha1",
		.aliases = "podgroup", .namespaced = true, .custom = true,
		DECODED(pod_group, decode_pod_group), .keeps_source = always,
		.saved = SAVED_GROUP},
	[KIND_WORKLOAD] = {
		.name = "Workload", .group = KUEUE, .plural = "workloads", .versions = KUEUE_VERSIONS,
		.aliases = "workload workloads wl kwl", .namespaced = true, .custom = true,
		DECODED(workload, decode_workload), .keeps_source = is_not_admitted,
		.saved = SAVED_JOB("queueName priorityClassName priorityClassSource priorityClassRef",
			{"podSets", &saved_role})},
	[KIND_POD] = {
		.name = "Pod", .group = "", .plural = "pods", .versions = "v1",
		.aliases = "pod po", .namespaced = true,
		DECODED(pod, decode_pod),
		.saved = SAVED_OBJECT("", {"spec", &pod_spec}, {"status", &pod_status})},
	[KIND_NAMESPACE] = {
		.name = "Namespace", .group = "", .plural = "namespaces", .versions = "v1",
		DECODED(object, NULL), .keeps_source = always,
		.saved = SAVED_STATE_ALONE},
	[KIND_NODE] = {
		.name = "Node", .group = "", .plural = "nodes", .versions = "v1",
		DECODED(cluster_node, decode_cluster_node),
		.saved = SAVED_OBJECT("", {"spec", ONLY("taints unschedulable")},
			{"status", SAVED(DROP_OTHERS, "allocatable", {"conditions", &saved_condition},
				{"images", ONLY("names")})})},
	[KIND_EVENT] = {
		.name = "Event", .group = "", .plural = "events", .versions = "v1",
		.namespaced = true, .stays_in_namespace = true,
		DECODED(event, decode_event),
		.saved = SAVED_OBJECT("type reason message count lastTimestamp eventTime",
			{"series", ONLY("count lastObservedTime")},
			{"involvedObject", ONLY("kind namespace name uid")})},
	[KIND_CONFIG_MAP] = {
		.name = "ConfigMap", .group = "", .plural = "configmaps", .versions = "v1",
		.namespaced = true, .fetch = FETCH_ON_DEMAND,
		DECODED(config_map, decode_config_map)},
	[KIND_CLAIM] = {
		.name = "PersistentVolumeClaim", .group = "",
		.plural = "persistentvolumeclaims", .versions = "v1",
		.namespaced = true, .stays_in_namespace = true,
		DECODED(claim, decode_claim),
		.saved = &saved_claim},
	[KIND_VOLUME] = {
		.name = "PersistentVolume", .group = "", .plural = "persistentvolumes", .versions = "v1",
		.fetch = FETCH_ON_DEMAND,
		DECODED(volume, decode_volume),
		.saved = &saved_volume},
	[KIND_STORAGE_CLASS] = {
		.name = "StorageClass", .group = "storage.k8s.io",
		.plural = "storageclasses", .versions = "v1", .fetch = FETCH_ON_DEMAND,
		DECODED(storage_class, decode_storage_class),
		.saved = &saved_storage_class},
	[KIND_STORAGE_DRIVER] = {
		.name = "CSIDriver", .group = "storage.k8s.io",
		.plural = "csidrivers", .versions = "v1", .fetch = FETCH_ON_DEMAND,
		DECODED(storage_driver, decode_storage_driver),
		.saved = SAVED_OBJECT("", {"spec", ONLY("attachRequired storageCapacity")})},
	[KIND_DEVICE_CLAIM] = {
		.name = "ResourceClaim", .plural = "resourceclaims", DEVICE_API,
		.namespaced = true, .fetch = FETCH_ON_DEMAND,
		DECODED(device_claim, decode_device_claim),
		.saved = &saved_device_claim},
	[KIND_DEVICE_CLAIM_TEMPLATE] = {
		.name = "ResourceClaimTemplate", .plural = "resourceclaimtemplates", DEVICE_API,
		.namespaced = true, .fetch = FETCH_ON_DEMAND,
		DECODED(device_claim, decode_device_claim),
		.saved = &saved_device_claim},
	[KIND_DEVICE_CLASS] = {
		.name = "DeviceClass", .plural = "deviceclasses", DEVICE_API, .fetch = FETCH_ON_DEMAND,
		.may_be_off = true,
		DECODED(device_class, decode_device_class),
		.saved = &saved_device_class},
	[KIND_DEVICE_TAINT_RULE] = {
		.name = "DeviceTaintRule", .plural = "devicetaintrules", .group = "resource.k8s.io",
		.versions = "v1 v1beta2 v1alpha3", .may_be_off = true, .fetch = FETCH_ON_DEMAND,
		DECODED(device_taint_rule, decode_device_taint_rule),
		.saved = &saved_device_taint_rule},
	[KIND_DEVICE_SLICE] = {
		.name = "ResourceSlice", .plural = "resourceslices", DEVICE_API, .fetch = FETCH_ON_DEMAND,
		DECODED(device_slice, decode_device_slice),
		.saved = &saved_device_slice},
	[KIND_RESOURCE_QUOTA] = {
		.name = "ResourceQuota", .group = "", .plural = "resourcequotas", .versions = "v1",
		.namespaced = true, .matters_elsewhere = may_have_volcano,
		DECODED(resource_quota, decode_resource_quota), .keeps_source = always,
		.saved = SAVED_QUOTA},
	[KIND_LIMIT_RANGE] = {
		.name = "LimitRange", .group = "", .plural = "limitranges", .versions = "v1",
		.namespaced = true, .matters_elsewhere = may_have_kueue,
		DECODED(limit_range, decode_limit_range),
		.saved = SAVED_QUOTA},
	[KIND_SERVICE] = {
		.name = "Service", .group = "", .plural = "services", .versions = "v1",
		.namespaced = true, .stays_in_namespace = true,
		DECODED(service, decode_service),
		.saved = SAVED_OBJECT("", {"spec", ONLY("type selector")})},
	[KIND_ENDPOINT_SLICE] = {
		.name = "EndpointSlice", .group = "discovery.k8s.io",
		.plural = "endpointslices", .versions = "v1",
		.namespaced = true, .fetch = FETCH_ON_DEMAND,
		DECODED(endpoint_slice, decode_endpoint_slice),
		.saved = SAVED_OBJECT("", {"endpoints", ONLY("conditions")})},
	[KIND_NETWORK_POLICY] = {
		.name = "NetworkPolicy", .group = "networking.k8s.io",
		.plural = "networkpolicies", .versions = "v1",
		.namespaced = true, .stays_in_namespace = true, .fetch = FETCH_ON_DEMAND,
		DECODED(network_policy, decode_network_policy),
		.saved = SAVED_OBJECT("", {"spec", ONLY("podSelector policyTypes ingress egress")})},
	[KIND_MUTATING_WEBHOOKS] = {
		.name = "MutatingWebhookConfiguration", .group = "admissionregistration.k8s.io",
		.plural = "mutatingwebhookconfigurations", .versions = "v1",
		DECODED(webhook_configuration, decode_webhook_configuration),
		.saved = SAVED_WEBHOOKS},
	[KIND_VALIDATING_WEBHOOKS] = {
		.name = "ValidatingWebhookConfiguration", .group = "admissionregistration.k8s.io",
		.plural = "validatingwebhookconfigurations", .versions = "v1",
		DECODED(webhook_configuration, decode_webhook_configuration),
		.saved = SAVED_WEBHOOKS},
	[KIND_DEPLOYMENT] = {
		.name = "Deployment", .group = "apps", .plural = "deployments", .versions = "v1",
		.namespaced = true, .fetch = FETCH_FIRST,
		DECODED(deployment, decode_deployment), .keeps_source = is_a_component,
		.saved = SAVED_DEPLOYMENT},
	[KIND_STATEFUL_SET] = {
		.name = "StatefulSet", .group = "apps", .plural = "statefulsets", .versions = "v1",
		.namespaced = true, .fetch = FETCH_FIRST,
		DECODED(deployment, decode_deployment), .keeps_source = is_a_component,
		.saved = SAVED_DEPLOYMENT},
	[KIND_PRIORITY_CLASS] = {
		.name = "PriorityClass", .group = "scheduling.k8s.io",
		.plural = "priorityclasses", .versions = "v1",
		DECODED(priority_class, decode_priority_class),
		.saved = SAVED_PRIORITY},
	[KIND_DISRUPTION_BUDGET] = {
		.name = "PodDisruptionBudget", .group = "policy",
		.plural = "poddisruptionbudgets", .versions = "v1",
		.namespaced = true, .fetch = FETCH_ON_DEMAND,
		DECODED(disruption_budget, decode_disruption_budget),
		.saved = SAVED_OBJECT("", {"spec", ONLY("selector")},
			{"status", ONLY("disruptionsAllowed disruptedPods")})},
	[KIND_CRD] = {
		.name = "CustomResourceDefinition", .group = "apiextensions.k8s.io",
		.plural = "customresourcedefinitions", .versions = "v1",
		.fetch = FETCH_ON_DEMAND,
		DECODED(definition, decode_definition),
		.saved = SAVED_OBJECT("", {"spec", &definition_spec})},
	[KIND_RUNTIME] = {
		.name = "TrainingRuntime", .group = TRAINER_GROUP,
		.plural = "trainingruntimes", .versions = "v1alpha1",
		.namespaced = true, .custom = true, .fetch = FETCH_IF_ASKED,
		DECODED(object, NULL), .keeps_source = always,
		.saved = SAVED_OBJECT("", {"spec", &saved_runtime_spec})},
	[KIND_CLUSTER_RUNTIME] = {
		.name = "ClusterTrainingRuntime", .group = TRAINER_GROUP,
		.plural = "clustertrainingruntimes", .versions = "v1alpha1",
		.custom = true, .fetch = FETCH_IF_ASKED,
		DECODED(object, NULL), .keeps_source = always,
		.saved = SAVED_OBJECT("", {"spec", &saved_runtime_spec})},
	[KIND_QUEUE] = {
		.name = "Queue", .group = "scheduling.volcano.sh",
		.plural = "queues", .versions = "v1beta1",
		.aliases = "queue queues q", .custom = true,
		DECODED(queue, decode_queue), .keeps_source = always,
		.saved = SAVED_OBJECT("", STATUS("state allocated"),
			{"spec", ONLY("weight priority capability deserved guarantee parent reclaimable "
			"affinity dequeueStrategy")})},
	[KIND_HYPER_NODE] = {
		.name = "HyperNode", .group = "topology.volcano.sh",
		.plural = "hypernodes", .versions = "v1alpha1",
		.custom = true, .fetch = FETCH_ON_DEMAND,
		DECODED(hyper_node, decode_hyper_node),
		.saved = SAVED_OBJECT("", {"spec", ONLY("tier tierName members")})},
	[KIND_ELASTIC_QUOTA] = {
		.name = "ElasticQuota", .group = "scheduling.x-k8s.io",
		.plural = "elasticquotas", .versions = "v1alpha1",
		.namespaced = true, .custom = true,
		DECODED(elastic_quota, decode_elastic_quota), .keeps_source = always,
		.saved = SAVED_QUOTA},
	[KIND_LOCAL_QUEUE] = {
		.name = "LocalQueue", .group = KUEUE, .plural = "localqueues", .versions = KUEUE_VERSIONS,
		.namespaced = true, .custom = true,
		DECODED(local_queue, decode_local_queue), .keeps_source = always,
		.saved = SAVED_KUEUE_QUEUE},
	[KIND_CLUSTER_QUEUE] = {
		.name = "ClusterQueue", .group = KUEUE,
		.plural = "clusterqueues", .versions = KUEUE_VERSIONS,
		.aliases = "clusterqueue clusterqueues cq", .custom = true,
		DECODED(cluster_queue, decode_cluster_queue), .keeps_source = always,
		.saved = SAVED_KUEUE_QUEUE},
	[KIND_COHORT] = {
		.name = "Cohort", .group = KUEUE,
		.plural = "cohorts", .versions = KUEUE_VERSIONS " v1alpha1",
		.custom = true,
		DECODED(cluster_queue, decode_cluster_queue), .keeps_source = always,
		.saved = SAVED_KUEUE_QUEUE},
	[KIND_RESOURCE_FLAVOR] = {
		.name = "ResourceFlavor", .group = KUEUE,
		.plural = "resourceflavors", .versions = KUEUE_VERSIONS,
		.custom = true,
		DECODED(resource_flavor, decode_resource_flavor),
		.saved = SAVED_OBJECT("", {"spec", ONLY("nodeLabels nodeTaints tolerations topologyName")})},
	[KIND_ADMISSION_CHECK] = {
		.name = "AdmissionCheck", .group = KUEUE,
		.plural = "admissionchecks", .versions = KUEUE_VERSIONS,
		.custom = true,
		DECODED(admission_check, decode_admission_check),
		.saved = SAVED_OBJECT("", {"spec", ONLY("controllerName")}, STATUS(""))},
	[KIND_WORKLOAD_PRIORITY_CLASS] = {
		.name = "WorkloadPriorityClass", .group = KUEUE,
		.plural = "workloadpriorityclasses", .versions = KUEUE_VERSIONS,
		.custom = true,
		DECODED(priority_class, decode_priority_class),
		.saved = SAVED_PRIORITY},
	[KIND_TOPOLOGY] = {
		.name = "Topology", .group = KUEUE,
		.plural = "topologies", .versions = KUEUE_VERSIONS " v1alpha1",
		.custom = true, .fetch = FETCH_ON_DEMAND,
		DECODED(topology, decode_topology),
		.saved = SAVED_OBJECT("", {"spec", ONLY("levels")})},
	[KIND_PROVISIONING_REQUEST] = {
		.name = "ProvisioningRequest", .group = "autoscaling.x-k8s.io",
		.plural = "provisioningrequests", .versions = "v1 v1beta1",
		.namespaced = true, .custom = true, .fetch = FETCH_ON_DEMAND,
		DECODED(provisioning_request, decode_provisioning_request),
		.saved = SAVED_OBJECT("", {"spec", ONLY("provisioningClassName podSets")}, STATUS(""))},
	[KIND_POD_TEMPLATE] = {
		.name = "PodTemplate", .group = "", .plural = "podtemplates", .versions = "v1",
		.namespaced = true, .fetch = FETCH_ON_DEMAND,
		DECODED(pod_template, decode_pod_template),
		.saved = SAVED_OBJECT("", {"template", WITHIN({"spec", &pod_spec})})},
};
/* clang-format on */

const struct kind_info *kind_info(enum kind kind)
{
	return kind_is_job(kind) ? &job_types[kind]->kind : &kinds[kind];
}
