#include "core/objects/kind.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

#define KUEUE "kueue.x-k8s.io"
#define KUEUE_VERSIONS "v1beta2 v1beta1"

static const struct kind_info kinds[KIND_COUNT] = {
	[KIND_MPIJOB] = {"MPIJob", "kubeflow.org", "mpijobs", "v2beta1 v1", "mpijob mpijobs", true,
                     true},
	[KIND_VOLCANO_JOB] = {"Job", "batch.volcano.sh", "jobs", "v1alpha1", "vcjob vcjobs vj", true,
                          true},
	[KIND_PYTORCHJOB] = {"PyTorchJob", "kubeflow.org", "pytorchjobs", "v1",
                         "pytorchjob pytorchjobs", true, true},
	[KIND_TFJOB] = {"TFJob", "kubeflow.org", "tfjobs", "v1", "tfjob tfjobs", true, true},
	[KIND_BATCH_JOB] = {"Job", "batch", "jobs", "v1", "job jobs", true, false},
	[KIND_POD_GROUP] = {"PodGroup", "scheduling.volcano.sh", "podgroups", "v1beta1",
                        "podgroup podgroups pg", true, true},
	[KIND_COSCHEDULING_GROUP] = {"PodGroup", "scheduling.x-k8s.io", "podgroups", "v1alpha1",
                                 "podgroup", true, true},
	[KIND_WORKLOAD] = {"Workload", KUEUE, "workloads", KUEUE_VERSIONS, "workload workloads wl kwl",
                       true, true},
	[KIND_POD] = {"Pod", "", "pods", "v1", "pod po", true, false},
	[KIND_NAMESPACE] = {"Namespace", "", "namespaces", "v1", "", false, false},
	[KIND_NODE] = {"Node", "", "nodes", "v1", "", false, false},
	[KIND_EVENT] = {"Event", "", "events", "v1", "", true, false},
	[KIND_CONFIG_MAP] = {"ConfigMap", "", "configmaps", "v1", "", true, false},
	[KIND_CLAIM] = {"PersistentVolumeClaim", "", "persistentvolumeclaims", "v1", "", true, false},
	[KIND_RESOURCE_QUOTA] = {"ResourceQuota", "", "resourcequotas", "v1", "", true, false},
	[KIND_LIMIT_RANGE] = {"LimitRange", "", "limitranges", "v1", "", true, false},
	[KIND_SERVICE] = {"Service", "", "services", "v1", "", true, false},
	[KIND_ENDPOINT_SLICE] = {"EndpointSlice", "discovery.k8s.io", "endpointslices", "v1", "", true,
                             false},
	[KIND_MUTATING_WEBHOOKS] = {"MutatingWebhookConfiguration", "admissionregistration.k8s.io",
                                "mutatingwebhookconfigurations", "v1", "", false, false},
	[KIND_VALIDATING_WEBHOOKS] = {"ValidatingWebhookConfiguration", "admissionregistration.k8s.io",
                                  "validatingwebhookconfigurations", "v1", "", false, false},
	[KIND_DEPLOYMENT] = {"Deployment", "apps", "deployments", "v1", "", true, false},
	[KIND_STATEFUL_SET] = {"StatefulSet", "apps", "statefulsets", "v1", "", true, false},
	[KIND_PRIORITY_CLASS] = {"PriorityClass", "scheduling.k8s.io", "priorityclasses", "v1", "",
                             false, false},
	[KIND_CRD] = {"CustomResourceDefinition", "apiextensions.k8s.io", "customresourcedefinitions",
                  "v1", "", false, false},
	[KIND_QUEUE] = {"Queue", "scheduling.volcano.sh", "queues", "v1beta1", "queue queues q", false,
                    true},
	[KIND_ELASTIC_QUOTA] = {"ElasticQuota", "scheduling.x-k8s.io", "elasticquotas", "v1alpha1", "",
                            true, true},
	[KIND_LOCAL_QUEUE] = {"LocalQueue", KUEUE, "localqueues", KUEUE_VERSIONS, "", true, true},
	[KIND_CLUSTER_QUEUE] = {"ClusterQueue", KUEUE, "clusterqueues", KUEUE_VERSIONS,
                            "clusterqueue clusterqueues cq", false, true},
	[KIND_COHORT] = {"Cohort", KUEUE, "cohorts", KUEUE_VERSIONS " v1alpha1", "", false, true},
	[KIND_RESOURCE_FLAVOR] = {"ResourceFlavor", KUEUE, "resourceflavors", KUEUE_VERSIONS, "", false,
                              true},
	[KIND_ADMISSION_CHECK] = {"AdmissionCheck", KUEUE, "admissionchecks", KUEUE_VERSIONS, "", false,
                              true},
	[KIND_WORKLOAD_PRIORITY_CLASS] = {"WorkloadPriorityClass", KUEUE, "workloadpriorityclasses",
                                      KUEUE_VERSIONS, "", false, true},
};

const struct kind_info *kind_info(enum kind kind)
{
	return &kinds[kind];
}

bool kind_is_job(enum kind kind)
{
	return kind <= KIND_BATCH_JOB;
}

bool kind_runs_components(enum kind kind)
{
	return kind == KIND_DEPLOYMENT || kind == KIND_STATEFUL_SET;
}

enum kind kind_named(const char *api_version, const char *name)
{
	const char *slash = api_version ? strchr(api_version, '/') : NULL;
	size_t length = slash ? (size_t)(slash - api_version) : 0;
	for (enum kind kind = 0; api_version && kind < KIND_COUNT; kind++)
		if (text_equal(kinds[kind].name, name) && strlen(kinds[kind].group) == length &&
		    strncmp(kinds[kind].group, api_version, length) == 0)
			return kind;
	return KIND_COUNT;
}

enum kind kind_of(const struct node *object)
{
	return kind_named(node_text(object, "apiVersion"), node_text(object, "kind"));
}

enum kind kind_typed(const char *word)
{
	struct arena scratch = {0};
	char *lower = arena_strdup(&scratch, word);
	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	enum kind kind = 0;
	for (; kind < KIND_COUNT; kind++) {
		const char *singular = arena_printf(&scratch, "%s.%s", kinds[kind].name, kinds[kind].group);
		if (text_among(lower, kinds[kind].aliases) || text_equal_ignoring_case(lower, singular) ||
		    text_equal(lower, kind_resource(&scratch, kind)))
			break;
	}
	arena_release(&scratch);
	return kind;
}

const char *kind_resource(struct arena *arena, enum kind kind)
{
	const struct kind_info *info = &kinds[kind];
	return *info->group ? arena_printf(arena, "%s.%s", info->plural, info->group) : info->plural;
}

const char *api_version_suffix(const char *api_version)
{
	const char *slash = api_version ? strrchr(api_version, '/') : NULL;
	return slash ? slash + 1 : text_or(api_version, "");
}
