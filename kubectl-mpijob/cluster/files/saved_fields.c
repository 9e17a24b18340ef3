#include "kubectl-mpijob/cluster/files/saved_fields.h"

#define PARTS(...) \
	(const struct saved_part[]) \
	{ \
		__VA_ARGS__, \
		{ \
			0 \
		} \
	}
#define ONLY(kept) (&(const struct saved_fields){DROP_OTHERS, kept, NULL})
#define WITHIN(...) (&(const struct saved_fields){DROP_OTHERS, "", PARTS(__VA_ARGS__)})
#define BLANK_BUT(kept) (&(const struct saved_fields){BLANK_OTHERS, kept, NULL})

/* clang-format off */
static const struct saved_fields labels = {LABELS, "", NULL};

static const struct saved_fields metadata = {
	DROP_OTHERS, "name generateName namespace uid creationTimestamp deletionTimestamp",
	PARTS({"labels", &labels},
	      {"annotations", &(const struct saved_fields){READ_ANNOTATIONS, "", NULL}},
	      {"ownerReferences", ONLY("apiVersion kind name uid controller")})};

static const struct saved_fields condition = {
	DROP_OTHERS, "type status reason message lastTransitionTime", NULL};

/* Pod templates, which are validated again on replay. */

static const struct saved_fields template_metadata = {
	BLANK_OTHERS, "name generateName namespace creationTimestamp finalizers",
	PARTS({"labels", &labels},
	      {"annotations", &(const struct saved_fields){TEMPLATE_ANNOTATIONS, "", NULL}})};

static const struct saved_fields action = {
	BLANK_OTHERS, "tcpSocket grpc",
	PARTS({"httpGet", &(const struct saved_fields){BLANK_OTHERS, "port scheme",
	                                        PARTS({"httpHeaders", BLANK_BUT("name")})}})};

static const struct saved_fields security = {
	BLANK_OTHERS,
	"capabilities procMount seccompProfile appArmorProfile seLinuxOptions seLinuxChangePolicy "
	"fsGroupChangePolicy supplementalGroupsPolicy",
	PARTS({"sysctls", BLANK_BUT("name")})};

static const struct saved_fields container = {
	BLANK_OTHERS,
	"name image imagePullPolicy resources resizePolicy restartPolicy restartPolicyRules ports "
	"envFrom volumeMounts volumeDevices terminationMessagePolicy",
	PARTS({"env", BLANK_BUT("name valueFrom")},
	      {"securityContext", &security},
	      {"command args", &(const struct saved_fields){COMMAND_WORDS, "", NULL}},
	      {"livenessProbe readinessProbe startupProbe", &action},
	      {"lifecycle", &(const struct saved_fields){BLANK_OTHERS, "stopSignal", PARTS({"*", &action})}})};

static const struct saved_fields claim_template = {
	BLANK_OTHERS, "spec", PARTS({"metadata", &template_metadata})};

static const struct saved_fields volume = {
	BLANK_OTHERS,
	"name configMap secret emptyDir hostPath persistentVolumeClaim projected downwardAPI nfs image",
	PARTS({"ephemeral", &(const struct saved_fields){BLANK_OTHERS, "",
	                                          PARTS({"volumeClaimTemplate", &claim_template})}},
	      {"*", BLANK_BUT("driver fsType kind cachingMode diskURI directory iqn initiatorName "
	                      "secretRef nodePublishSecretRef")})};

#define PLACEMENT \
	"nodeName nodeSelector affinity tolerations topologySpreadConstraints schedulerName " \
	"schedulingGates priority priorityClassName preemptionPolicy runtimeClassName overhead " \
	"resources resourceClaims hostNetwork dnsPolicy restartPolicy activeDeadlineSeconds "

static const struct saved_fields template_spec = {
	BLANK_OTHERS,
	PLACEMENT "serviceAccountName serviceAccount imagePullSecrets "
	"dnsConfig hostname hostnameOverride subdomain hostAliases readinessGates os workloadRef",
	PARTS({"containers initContainers ephemeralContainers", &container}, {"volumes", &volume},
	      {"securityContext", &security})};

static const struct saved_fields pod_template = {
	BLANK_OTHERS, "", PARTS({"metadata", &template_metadata}, {"spec", &template_spec})};

/* Jobs of every kind, and Workloads. */

static const struct saved_fields role = {
	BLANK_OTHERS,
	"name restartPolicy policies dependsOn topologyPolicy partitionPolicy topologyRequest",
	PARTS({"template", &pod_template})};

static const struct saved_fields job_spec = {
	BLANK_OTHERS,
	"runPolicy sshAuthMountPath launcherCreationPolicy mpiImplementation mainContainer "
	"cleanPodPolicy successPolicy nprocPerNode schedulerName queue priorityClassName policies "
	"volumes runningEstimate networkTopology managedBy selector completionMode podFailurePolicy "
	"podReplacementPolicy queueName priorityClassSource priorityClassRef",
	PARTS({"mpiReplicaSpecs pytorchReplicaSpecs tfReplicaSpecs",
	       &(const struct saved_fields){BLANK_OTHERS, "", PARTS({"*", &role})}},
	      {"tasks podSets", &role},
	      {"template", &pod_template},
	      {"elasticPolicy", BLANK_BUT("rdzvBackend metrics")},
	      {"plugins", &(const struct saved_fields){PLUGIN_FLAGS, "", NULL}})};

static const struct saved_fields job_status = {
	DROP_OTHERS,
	"startTime completionTime active ready succeeded failed admission requeueState resourceRequests",
	PARTS({"conditions", &condition},
	      {"state", ONLY("phase reason message lastTransitionTime")},
	      {"admissionChecks", ONLY("name state message lastTransitionTime")})};

/* Pods that exist are valid, and many, so they keep only what places them. */

static const struct saved_fields pod_spec = {
	DROP_OTHERS, PLACEMENT,
	PARTS({"containers initContainers", ONLY("name image resources restartPolicy ports")},
	      {"volumes", ONLY("name persistentVolumeClaim")})};

static const struct saved_fields container_state = {
	DROP_OTHERS, "",
	PARTS({"waiting", ONLY("reason message")},
	      {"running terminated", ONLY("reason exitCode startedAt finishedAt")})};

static const struct saved_fields pod_status = {
	DROP_OTHERS, "phase reason startTime",
	PARTS({"conditions", &condition},
	      {"containerStatuses initContainerStatuses",
	       &(const struct saved_fields){DROP_OTHERS, "name ready restartCount",
	                             PARTS({"state lastState", &container_state})}})};

/* The arguments and variables of the component's own container are put back by redact.c. */
static const struct saved_fields component_pod = {
	DROP_OTHERS, "serviceAccountName",
	PARTS({"containers", ONLY("name image volumeMounts")}, {"volumes", ONLY("name configMap")})};

static const struct saved_fields deployment_spec = {
	DROP_OTHERS, "replicas",
	PARTS({"template", WITHIN({"metadata", WITHIN({"labels", &labels})},
	                          {"spec", &component_pod})})};

static const struct saved_fields definition_spec = {
	DROP_OTHERS, "group scope", PARTS({"versions", ONLY("name served storage")})};

static const struct saved_fields webhook = {
	DROP_OTHERS, "name rules failurePolicy matchPolicy namespaceSelector objectSelector",
	PARTS({"matchConditions", BLANK_BUT("name expression")},
	      {"clientConfig", WITHIN({"service", ONLY("name namespace")})})};

#define OBJECT(kept, ...) \
	{DROP_OTHERS, "apiVersion kind " kept, PARTS({"metadata", &metadata}, __VA_ARGS__)}
#define STATUS(kept) \
	{"status", &(const struct saved_fields){DROP_OTHERS, kept, PARTS({"conditions", &condition})}}

static const struct saved_fields
	job = OBJECT("", {"spec", &job_spec}, {"status", &job_status}),
	pod = OBJECT("", {"spec", &pod_spec}, {"status", &pod_status}),
	machine = OBJECT("", {"spec", ONLY("taints unschedulable")}, STATUS("allocatable")),
	event = OBJECT("type reason message count lastTimestamp eventTime",
	               {"series", ONLY("count lastObservedTime")},
	               {"involvedObject", ONLY("kind namespace name uid")}),
	deployment = OBJECT("", {"spec", &deployment_spec}, STATUS("readyReplicas")),
	definition = OBJECT("", {"spec", &definition_spec}),
	priority = OBJECT("value globalDefault preemptionPolicy", STATUS("")),
	service = OBJECT("", {"spec", ONLY("type selector")}),
	endpoint_slice = OBJECT("", {"endpoints", ONLY("conditions")}),
	webhooks = OBJECT("", {"webhooks", &webhook}),
	state_alone = OBJECT("", STATUS("phase")),
	group = OBJECT("", STATUS("phase running succeeded failed"),
	               {"spec", ONLY("minMember minResources minTaskMember queue priorityClassName "
	                             "networkTopology subGroupPolicy scheduleTimeoutSeconds")}),
	quota = OBJECT("", {"spec", ONLY("hard scopes scopeSelector limits min max")},
	               STATUS("hard used")),
	queue = OBJECT("", STATUS("state allocated"),
	               {"spec", ONLY("weight priority capability deserved guarantee parent reclaimable "
	                             "affinity dequeueStrategy")}),
	kueue_queue = OBJECT("", STATUS("flavorsReservation"),
	                     {"spec", ONLY("clusterQueue cohort cohortName parent parentName "
	                                   "resourceGroups namespaceSelector queueingStrategy "
	                                   "stopPolicy preemption flavorFungibility fairSharing "
	                                   "admissionChecks admissionChecksStrategy admissionScope")}),
	flavor = OBJECT("", {"spec", ONLY("nodeLabels nodeTaints tolerations topologyName")}),
	check = OBJECT("", {"spec", ONLY("controllerName")}, STATUS(""));

/* A setting of the wrong type can make a scheduler refuse the file, so types are kept. */

static const struct saved_fields plugin = {
	BLANK_SETTINGS, "name",
	PARTS({"arguments",
	       &(const struct saved_fields){BLANK_SETTINGS, "overcommit-factor sla-waiting-time", NULL}})};

static const struct saved_fields named_settings = {BLANK_SETTINGS, "name", NULL};

static const struct saved_fields profile = {
	BLANK_SETTINGS, "schedulerName",
	PARTS({"plugins", WITHIN({"*", WITHIN({"enabled disabled", ONLY("name")})})},
	      {"pluginConfig", &named_settings})};

const struct saved_fields config_file_fields = {
	DROP_OTHERS,
	"apiVersion kind actions manageJobsWithoutQueueName managedJobsNamespaceSelector featureGates",
	PARTS({"tiers", &(const struct saved_fields){BLANK_SETTINGS, "", PARTS({"plugins", &plugin})}},
	      {"configurations metrics", &named_settings},
	      {"integrations", ONLY("frameworks")},
	      {"waitForPodsReady", ONLY("enable blockAdmission timeout")},
	      {"resources", ONLY("excludeResourcePrefixes transformations quotaCheckStrategy")},
	      {"profiles", &profile})};
/* clang-format on */

static const struct saved_fields *const fields_by_kind[KIND_COUNT] = {
	[KIND_MPIJOB] = &job,
	[KIND_VOLCANO_JOB] = &job,
	[KIND_PYTORCHJOB] = &job,
	[KIND_TFJOB] = &job,
	[KIND_BATCH_JOB] = &job,
	[KIND_POD_GROUP] = &group,
	[KIND_COSCHEDULING_GROUP] = &group,
	[KIND_WORKLOAD] = &job,
	[KIND_POD] = &pod,
	[KIND_NAMESPACE] = &state_alone,
	[KIND_NODE] = &machine,
	[KIND_EVENT] = &event,
	[KIND_CLAIM] = &state_alone,
	[KIND_RESOURCE_QUOTA] = &quota,
	[KIND_LIMIT_RANGE] = &quota,
	[KIND_SERVICE] = &service,
	[KIND_ENDPOINT_SLICE] = &endpoint_slice,
	[KIND_MUTATING_WEBHOOKS] = &webhooks,
	[KIND_VALIDATING_WEBHOOKS] = &webhooks,
	[KIND_DEPLOYMENT] = &deployment,
	[KIND_STATEFUL_SET] = &deployment,
	[KIND_PRIORITY_CLASS] = &priority,
	[KIND_CRD] = &definition,
	[KIND_QUEUE] = &queue,
	[KIND_ELASTIC_QUOTA] = &quota,
	[KIND_LOCAL_QUEUE] = &kueue_queue,
	[KIND_CLUSTER_QUEUE] = &kueue_queue,
	[KIND_COHORT] = &kueue_queue,
	[KIND_RESOURCE_FLAVOR] = &flavor,
	[KIND_ADMISSION_CHECK] = &check,
	[KIND_WORKLOAD_PRIORITY_CLASS] = &priority,
};

const struct saved_fields *saved_fields_of(enum kind kind)
{
	return fields_by_kind[kind];
}
