#include "core/parts/saved_fields.h"

/* clang-format off */
const struct saved_fields saved_labels = {LABELS, "", NULL};

const struct saved_fields saved_metadata = {
	DROP_OTHERS, "name generateName namespace uid creationTimestamp deletionTimestamp",
	SAVED_PARTS({"labels", &saved_labels},
	      {"annotations", TREATED_AS(READ_ANNOTATIONS)},
	      {"ownerReferences", ONLY("apiVersion kind name uid controller")})};

const struct saved_fields saved_condition = {
	DROP_OTHERS, "type status reason message lastTransitionTime", NULL};

/* Pod templates, which are validated again on replay. */

static const struct saved_fields template_metadata = {
	BLANK_OTHERS, "name generateName namespace creationTimestamp finalizers",
	SAVED_PARTS({"labels", &saved_labels},
	      {"annotations", TREATED_AS(TEMPLATE_ANNOTATIONS)})};

static const struct saved_fields action = {
	BLANK_OTHERS, "grpc",
	SAVED_PARTS({"tcpSocket", BLANK_BUT("port host")},
	      {"httpGet", &(const struct saved_fields){BLANK_OTHERS, "port scheme",
	                                        SAVED_PARTS({"httpHeaders", BLANK_BUT("name")})}})};

static const struct saved_fields security = {
	BLANK_OTHERS,
	"capabilities procMount seccompProfile appArmorProfile seLinuxOptions seLinuxChangePolicy "
	"fsGroupChangePolicy supplementalGroupsPolicy",
	SAVED_PARTS({"sysctls", BLANK_BUT("name")})};

static const struct saved_fields container = {
	BLANK_OTHERS,
	"name image imagePullPolicy resources resizePolicy restartPolicy restartPolicyRules ports "
	"envFrom volumeMounts volumeDevices terminationMessagePolicy",
	SAVED_PARTS({"env", BLANK_BUT("name valueFrom")},
	      {"securityContext", &security},
	      {"command args", TREATED_AS(COMMAND_WORDS)},
	      {"livenessProbe readinessProbe startupProbe", &action},
	      {"lifecycle", &(const struct saved_fields){BLANK_OTHERS, "stopSignal", SAVED_PARTS({"*", &action})}})};

static const struct saved_fields claim_template = {
	BLANK_OTHERS, "spec", SAVED_PARTS({"metadata", &template_metadata})};

static const struct saved_fields volume = {
	BLANK_OTHERS,
	"name configMap secret emptyDir hostPath persistentVolumeClaim projected downwardAPI nfs image",
	SAVED_PARTS({"ephemeral", &(const struct saved_fields){BLANK_OTHERS, "",
	                                          SAVED_PARTS({"volumeClaimTemplate", &claim_template})}},
	      {"*", BLANK_BUT("driver fsType kind cachingMode diskURI directory iqn initiatorName "
	                      "secretRef nodePublishSecretRef")})};

const struct saved_fields saved_template_spec = {
	BLANK_OTHERS,
	SAVED_PLACEMENT "serviceAccountName serviceAccount imagePullSecrets "
	"dnsConfig hostname hostnameOverride subdomain hostAliases readinessGates os workloadRef",
	SAVED_PARTS({"containers initContainers ephemeralContainers", &container}, {"volumes", &volume},
	      {"securityContext", &security})};

const struct saved_fields saved_pod_template = {
	BLANK_OTHERS, "", SAVED_PARTS({"metadata", &template_metadata}, {"spec", &saved_template_spec})};
/* clang-format on */
