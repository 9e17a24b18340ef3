#include "kubectl-mpijob/cluster/shapes.h"

#define PARTS(...) \
	(const struct shape_part[]) \
	{ \
		__VA_ARGS__, \
		{ \
			0 \
		} \
	}
#define ONLY(kept) (&(const struct shape){DROP_OTHERS, kept, NULL})
#define BLANK_BUT(kept) (&(const struct shape){BLANK_OTHERS, kept, NULL})

/* clang-format off */
static const struct shape scrubbed = {SCRUB_OTHERS, "", NULL};

static const struct shape metadata = {
	DROP_OTHERS,
	"name generateName namespace uid creationTimestamp deletionTimestamp labels ownerReferences",
	PARTS({"annotations", &(const struct shape){READ_ANNOTATIONS, "", NULL}})};

/* Pod templates, which are validated again on replay. */

static const struct shape template_metadata = {
	BLANK_OTHERS, "name generateName namespace creationTimestamp labels finalizers",
	PARTS({"annotations", &(const struct shape){TEMPLATE_ANNOTATIONS, "", NULL}})};

static const struct shape action = {
	BLANK_OTHERS, "tcpSocket grpc",
	PARTS({"httpGet", &(const struct shape){BLANK_OTHERS, "port scheme",
	                                        PARTS({"httpHeaders", BLANK_BUT("name")})}})};

static const struct shape container = {
	BLANK_OTHERS,
	"name image imagePullPolicy resources resizePolicy restartPolicy restartPolicyRules ports "
	"envFrom volumeMounts volumeDevices securityContext terminationMessagePolicy",
	PARTS({"env", BLANK_BUT("name valueFrom")},
	      {"command args", &(const struct shape){COMMAND_WORDS, "", NULL}},
	      {"livenessProbe readinessProbe startupProbe", &action},
	      {"lifecycle", &(const struct shape){BLANK_OTHERS, "stopSignal", PARTS({"*", &action})}})};

static const struct shape claim_template = {
	BLANK_OTHERS, "spec", PARTS({"metadata", &template_metadata})};

static const struct shape volume = {
	BLANK_OTHERS,
	"name configMap secret emptyDir hostPath persistentVolumeClaim projected downwardAPI nfs image",
	PARTS({"ephemeral", &(const struct shape){BLANK_OTHERS, "",
	                                          PARTS({"volumeClaimTemplate", &claim_template})}},
	      {"*", BLANK_BUT("driver fsType kind cachingMode diskURI directory iqn initiatorName "
	                      "secretRef nodePublishSecretRef")})};

#define PLACEMENT \
	"nodeName nodeSelector affinity tolerations topologySpreadConstraints schedulerName " \
	"schedulingGates priority priorityClassName preemptionPolicy runtimeClassName overhead " \
	"resources resourceClaims hostNetwork dnsPolicy restartPolicy activeDeadlineSeconds "

static const struct shape template_spec = {
	BLANK_OTHERS,
	PLACEMENT "serviceAccountName serviceAccount imagePullSecrets securityContext "
	"dnsConfig hostname hostnameOverride subdomain hostAliases readinessGates os workloadRef",
	PARTS({"containers initContainers ephemeralContainers", &container}, {"volumes", &volume})};

static const struct shape pod_template = {
	BLANK_OTHERS, "", PARTS({"metadata", &template_metadata}, {"spec", &template_spec})};

/* Jobs of every kind, and Workloads. */

static const struct shape role = {
	BLANK_OTHERS,
	"name restartPolicy policies dependsOn topologyPolicy partitionPolicy topologyRequest",
	PARTS({"template", &pod_template})};

static const struct shape job_spec = {
	BLANK_OTHERS,
	"runPolicy sshAuthMountPath launcherCreationPolicy mpiImplementation mainContainer "
	"cleanPodPolicy successPolicy nprocPerNode schedulerName queue priorityClassName policies "
	"volumes runningEstimate networkTopology managedBy selector completionMode podFailurePolicy "
	"podReplacementPolicy queueName priorityClassSource priorityClassRef",
	PARTS({"mpiReplicaSpecs pytorchReplicaSpecs tfReplicaSpecs",
	       &(const struct shape){BLANK_OTHERS, "", PARTS({"*", &role})}},
	      {"tasks podSets", &role},
	      {"template", &pod_template},
	      {"elasticPolicy", BLANK_BUT("rdzvBackend metrics")},
	      {"plugins", &(const struct shape){PLUGIN_FLAGS, "", NULL}})};

/* Pods that exist are valid, and many, so they keep only what places them. */

static const struct shape pod_spec = {
	DROP_OTHERS, PLACEMENT,
	PARTS({"containers initContainers", ONLY("name image resources restartPolicy ports")},
	      {"volumes", ONLY("name persistentVolumeClaim")})};

static const struct shape container_state = {
	DROP_OTHERS, "",
	PARTS({"waiting", &scrubbed}, {"running terminated", ONLY("reason exitCode")})};

static const struct shape pod_status = {
	DROP_OTHERS, "phase reason startTime",
	PARTS({"conditions", &scrubbed},
	      {"containerStatuses initContainerStatuses",
	       &(const struct shape){DROP_OTHERS, "name ready restartCount",
	                             PARTS({"state lastState", &container_state})}})};

/* The arguments and variables of the component's own container are put back by redact.c. */
static const struct shape component_pod = {
	DROP_OTHERS, "serviceAccountName",
	PARTS({"containers", ONLY("name image volumeMounts")}, {"volumes", ONLY("name configMap")})};

static const struct shape deployment_spec = {
	DROP_OTHERS, "replicas selector",
	PARTS({"template", &(const struct shape){DROP_OTHERS, "",
	                                         PARTS({"metadata", ONLY("labels")},
	                                               {"spec", &component_pod})}})};

static const struct shape definition_spec = {
	DROP_OTHERS, "group names scope", PARTS({"versions", ONLY("name served storage")})};

static const struct shape webhook = {
	DROP_OTHERS, "name rules failurePolicy matchPolicy namespaceSelector objectSelector",
	PARTS({"matchConditions", BLANK_BUT("name")},
	      {"clientConfig", &(const struct shape){DROP_OTHERS, "",
	                                             PARTS({"service", ONLY("name namespace")})}})};

#define OBJECT(kept, ...) \
	{DROP_OTHERS, "apiVersion kind " kept, PARTS({"metadata", &metadata}, __VA_ARGS__)}
#define STATUS(kept) \
	{"status", &(const struct shape){DROP_OTHERS, kept, PARTS({"conditions", &scrubbed})}}

static const struct shape
	job = OBJECT("", {"spec", &job_spec}, {"status", &scrubbed}),
	pod = OBJECT("", {"spec", &pod_spec}, {"status", &pod_status}),
	machine = OBJECT("", {"spec", ONLY("taints unschedulable")}, STATUS("allocatable")),
	event = OBJECT("involvedObject type reason count lastTimestamp eventTime series",
	               {"message", &scrubbed}),
	deployment = OBJECT("", {"spec", &deployment_spec}, STATUS("readyReplicas")),
	definition = OBJECT("", {"spec", &definition_spec}),
	priority = OBJECT("value globalDefault preemptionPolicy", STATUS("")),
	service = OBJECT("", {"spec", ONLY("type selector")}),
	endpoint_slice = OBJECT("", {"endpoints", ONLY("conditions")}),
	webhooks = OBJECT("", {"webhooks", &webhook}),
	state_alone = OBJECT("", STATUS("phase")),
	without_free_text = OBJECT("spec", {"status", &scrubbed});
/* clang-format on */

static const struct shape *const shapes[KIND_COUNT] = {
	[KIND_MPIJOB] = &job,
	[KIND_VOLCANO_JOB] = &job,
	[KIND_PYTORCHJOB] = &job,
	[KIND_TFJOB] = &job,
	[KIND_BATCH_JOB] = &job,
	[KIND_POD_GROUP] = &without_free_text,
	[KIND_COSCHEDULING_GROUP] = &without_free_text,
	[KIND_WORKLOAD] = &job,
	[KIND_POD] = &pod,
	[KIND_NAMESPACE] = &state_alone,
	[KIND_NODE] = &machine,
	[KIND_EVENT] = &event,
	[KIND_CLAIM] = &state_alone,
	[KIND_RESOURCE_QUOTA] = &without_free_text,
	[KIND_LIMIT_RANGE] = &without_free_text,
	[KIND_SERVICE] = &service,
	[KIND_ENDPOINT_SLICE] = &endpoint_slice,
	[KIND_MUTATING_WEBHOOKS] = &webhooks,
	[KIND_VALIDATING_WEBHOOKS] = &webhooks,
	[KIND_DEPLOYMENT] = &deployment,
	[KIND_PRIORITY_CLASS] = &priority,
	[KIND_CRD] = &definition,
	[KIND_QUEUE] = &without_free_text,
	[KIND_ELASTIC_QUOTA] = &without_free_text,
	[KIND_LOCAL_QUEUE] = &without_free_text,
	[KIND_CLUSTER_QUEUE] = &without_free_text,
	[KIND_COHORT] = &without_free_text,
	[KIND_RESOURCE_FLAVOR] = &without_free_text,
	[KIND_ADMISSION_CHECK] = &without_free_text,
	[KIND_WORKLOAD_PRIORITY_CLASS] = &priority,
};

const struct shape *shape_of(enum kind kind)
{
	return shapes[kind];
}
