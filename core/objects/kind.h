#ifndef CORE_OBJECTS_KIND_H
#define CORE_OBJECTS_KIND_H

/* The kinds that a snapshot holds. */

#include "core/document/node.h"

enum kind {
	KIND_MPIJOB,
	KIND_VOLCANO_JOB,
	KIND_PYTORCHJOB,
	KIND_TFJOB,
	KIND_BATCH_JOB,
	KIND_POD_GROUP, /* Volcano's */
	KIND_COSCHEDULING_GROUP,
	KIND_WORKLOAD,
	KIND_POD,
	KIND_NAMESPACE,
	KIND_NODE,
	KIND_EVENT,
	KIND_CONFIG_MAP,
	KIND_CLAIM,
	KIND_RESOURCE_QUOTA,
	KIND_LIMIT_RANGE,
	KIND_SERVICE,
	KIND_ENDPOINT_SLICE,
	KIND_MUTATING_WEBHOOKS,
	KIND_VALIDATING_WEBHOOKS,
	KIND_DEPLOYMENT,
	KIND_STATEFUL_SET,
	KIND_PRIORITY_CLASS,
	KIND_CRD,
	KIND_QUEUE,
	KIND_ELASTIC_QUOTA,
	KIND_LOCAL_QUEUE,
	KIND_CLUSTER_QUEUE,
	KIND_COHORT,
	KIND_RESOURCE_FLAVOR,
	KIND_ADMISSION_CHECK,
	KIND_WORKLOAD_PRIORITY_CLASS,
	KIND_COUNT /* also "any other kind" */
};

struct kind_info {
	const char *name;
	const char *group; /* empty for the core group */
	const char *plural;
	const char *versions; /* space-separated, the preferred one first */
	const char *aliases;  /* what a user may type before the slash, the usual one first */
	bool namespaced;
	bool custom; /* defined by a CRD, so it may not be installed */
};

const struct kind_info *kind_info(enum kind kind);
bool kind_is_job(enum kind kind);
/* A Deployment or a StatefulSet, both of which become a `struct deployment`. */
bool kind_runs_components(enum kind kind);
enum kind kind_named(const char *api_version, const char *name);
/* From the object's apiVersion and kind. */
enum kind kind_of(const struct node *object);
/* An alias or a resource name, in any case. */
enum kind kind_typed(const char *word);
/* As kubectl takes it: "pods", "queues.scheduling.volcano.sh". */
const char *kind_resource(struct arena *arena, enum kind kind);
/* The "v1" of "kubeflow.org/v1"; empty for NULL. */
const char *api_version_suffix(const char *api_version);

#endif
