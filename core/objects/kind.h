#ifndef CORE_OBJECTS_KIND_H
#define CORE_OBJECTS_KIND_H

/* The kinds that a snapshot holds. */

#include "core/jobs/list.h"

/* The jobs come first, as they are listed. Up to KIND_POD, each can be the subject of a diagnosis.
 */
enum kind {
	KIND_DEFAULT_JOB,                /* the one that the plugin is named after */
	KIND_POD_GROUP = JOB_KIND_COUNT, /* Volcano's */
	KIND_COSCHEDULING_GROUP,
	KIND_WORKLOAD,
	KIND_POD,
	KIND_NAMESPACE,
	KIND_NODE,
	KIND_EVENT,
	KIND_CONFIG_MAP,
	KIND_CLAIM,
	KIND_VOLUME, /* from here to KIND_STORAGE_DRIVER: read for a job that has volumes */
	KIND_STORAGE_CLASS,
	KIND_STORAGE_DRIVER,
	KIND_DEVICE_CLAIM, /* from here to KIND_DEVICE_SLICE: for one that claims devices */
	KIND_DEVICE_CLAIM_TEMPLATE,
	KIND_DEVICE_CLASS,
	KIND_DEVICE_TAINT_RULE,
	KIND_DEVICE_SLICE,
	KIND_RESOURCE_QUOTA,
	KIND_LIMIT_RANGE,
	KIND_SERVICE,
	KIND_ENDPOINT_SLICE,
	KIND_NETWORK_POLICY,
	KIND_MUTATING_WEBHOOKS,
	KIND_VALIDATING_WEBHOOKS,
	KIND_DEPLOYMENT,
	KIND_STATEFUL_SET,
	KIND_PRIORITY_CLASS,
	KIND_DISRUPTION_BUDGET,
	KIND_CRD,
	KIND_RUNTIME,
	KIND_CLUSTER_RUNTIME,
	KIND_QUEUE,
	KIND_HYPER_NODE,
	KIND_ELASTIC_QUOTA,
	KIND_LOCAL_QUEUE,
	KIND_CLUSTER_QUEUE,
	KIND_COHORT,
	KIND_RESOURCE_FLAVOR,
	KIND_ADMISSION_CHECK,
	KIND_WORKLOAD_PRIORITY_CLASS,
	KIND_TOPOLOGY,
	KIND_PROVISIONING_REQUEST,
	KIND_POD_TEMPLATE,
	KIND_COUNT /* also "any other kind" */
};

static inline bool kind_is_job(enum kind kind)
{
	return kind < KIND_POD_GROUP;
}

const struct kind_info *kind_info(enum kind kind);
/* A Deployment or a StatefulSet, both of which become a `struct deployment`. */
bool kind_runs_components(enum kind kind);
enum kind kind_named(const char *api_version, const char *name);
enum kind kind_of_type(const struct job_type *type);
/* From the object's apiVersion and kind. */
enum kind kind_of(const struct node *object);
/* An alias or a resource name, in any case. */
enum kind kind_typed(const char *word);
/* As kubectl takes it: "pods", "queues.scheduling.volcano.sh". */
const char *kind_resource(struct arena *arena, enum kind kind);
/* What a user usually types for it, or NULL. */
const char *kind_word(struct arena *arena, enum kind kind);
/* Those words, for the kinds that can be diagnosed. */
string_list subject_kind_words(struct arena *arena);

#endif
