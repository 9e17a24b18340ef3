#include "core/objects/object.h"

#include <string.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "core/document/json.h"
#include "core/jobs/job.h"
#include "core/objects/component.h"
#include "core/objects/kubernetes_objects.h"
#include "core/objects/kueue_objects.h"
#include "core/objects/volcano_objects.h"
#include "core/objects/webhook_objects.h"

static const struct {
	size_t size;
	void (*decode)(struct decoder *, const struct node *, struct object *);
	bool keeps_source;
} decoders[KIND_COUNT] = {
	[KIND_MPIJOB] = {sizeof(struct job), decode_job, true},
	[KIND_VOLCANO_JOB] = {sizeof(struct job), decode_job, true},
	[KIND_PYTORCHJOB] = {sizeof(struct job), decode_job, true},
	[KIND_TFJOB] = {sizeof(struct job), decode_job, true},
	[KIND_BATCH_JOB] = {sizeof(struct job), decode_job, true},
	[KIND_POD_GROUP] = {sizeof(struct pod_group), decode_pod_group, true},
	[KIND_COSCHEDULING_GROUP] = {sizeof(struct pod_group), decode_pod_group, true},
	[KIND_WORKLOAD] = {sizeof(struct workload), decode_workload, true},
	[KIND_POD] = {sizeof(struct pod), decode_pod, false},
	[KIND_NAMESPACE] = {sizeof(struct object), NULL, true},
	[KIND_NODE] = {sizeof(struct cluster_node), decode_cluster_node, false},
	[KIND_EVENT] = {sizeof(struct event), decode_event, false},
	[KIND_CONFIG_MAP] = {sizeof(struct config_map), decode_config_map, false},
	[KIND_CLAIM] = {sizeof(struct claim), decode_claim, false},
	[KIND_RESOURCE_QUOTA] = {sizeof(struct resource_quota), decode_resource_quota, true},
	[KIND_LIMIT_RANGE] = {sizeof(struct limit_range), decode_limit_range, false},
	[KIND_SERVICE] = {sizeof(struct service), decode_service, false},
	[KIND_ENDPOINT_SLICE] = {sizeof(struct endpoint_slice), decode_endpoint_slice, false},
	[KIND_MUTATING_WEBHOOKS] = {sizeof(struct webhook_configuration), decode_webhook_configuration,
                                false},
	[KIND_VALIDATING_WEBHOOKS] = {sizeof(struct webhook_configuration),
                                  decode_webhook_configuration, false},
	[KIND_DEPLOYMENT] = {sizeof(struct deployment), decode_deployment, true},
	[KIND_STATEFUL_SET] = {sizeof(struct deployment), decode_deployment, true},
	[KIND_PRIORITY_CLASS] = {sizeof(struct priority_class), decode_priority_class, false},
	[KIND_CRD] = {sizeof(struct definition), decode_definition, false},
	[KIND_QUEUE] = {sizeof(struct queue), decode_queue, true},
	[KIND_ELASTIC_QUOTA] = {sizeof(struct elastic_quota), decode_elastic_quota, true},
	[KIND_LOCAL_QUEUE] = {sizeof(struct local_queue), decode_local_queue, true},
	[KIND_CLUSTER_QUEUE] = {sizeof(struct cluster_queue), decode_cluster_queue, true},
	[KIND_COHORT] = {sizeof(struct cluster_queue), decode_cluster_queue, true},
	[KIND_RESOURCE_FLAVOR] = {sizeof(struct resource_flavor), decode_resource_flavor, false},
	[KIND_ADMISSION_CHECK] = {sizeof(struct admission_check), decode_admission_check, false},
	[KIND_WORKLOAD_PRIORITY_CLASS] = {sizeof(struct priority_class), decode_priority_class, false},
};

/* The others are not decoded, and --save leaves them out. */
bool annotation_is_read(const char *key)
{
	static const struct {
		const char *prefix, *names;
	} read[] = {
		{"volcano.sh/", "hierarchy hierarchy-weights numa-topology-policy oversubscription-cpu "
	                    "oversubscription-memory preemptable queue-name sla-waiting-time "
	                    "task-priority task-spec"},
		{"scheduling.volcano.sh/", "queue-name"},
		{"scheduling.k8s.io/", "group-name"},
		{"kueue.x-k8s.io/", "admission-gated-by cluster-queue-name local-queue-name queue-name "
	                        "workload"},
		{"kueue.x-k8s.io/podset-", "group-name preferred-topology required-topology slice-size "
	                               "slice-required-topology unconstrained-topology"},
		{"sidecar.istio.io/", "inject nativeSidecar"},
		{"", "sla-waiting-time " SAVED_FLAWS_ANNOTATION},
	};
	for (size_t i = 0; i < ARRAY_SIZE(read); i++)
		if (text_starts(key, read[i].prefix) &&
		    text_among(key + strlen(read[i].prefix), read[i].names))
			return true;
	return false;
}

label_set decode_annotations(struct decoder *decoder, const struct node *map)
{
	if (!map)
		return (label_set){0};
	struct node *read = node_new(decoder->scratch, NODE_MAP);
	EACH_CHILD(member, map)
		if (node_string(member) && annotation_is_read(member->key))
			node_add(read, member->key, node_new_string(decoder->scratch, member->text));
	return decode_labels(decoder, read);
}

static const struct owner *decode_owner(struct decoder *decoder, const struct node *references)
{
	EACH_CHILD(reference, references) {
		if (!node_boolean(node_get(reference, "controller"), false))
			continue;
		struct owner owner = {text_or(decode_text(decoder, reference, "apiVersion"), ""),
		                      text_or(decode_text(decoder, reference, "kind"), ""),
		                      text_or(decode_text(decoder, reference, "name"), ""),
		                      text_or(decode_text(decoder, reference, "uid"), "")};
		return pool_bytes(decoder->pool, &owner, sizeof(owner));
	}
	return NULL;
}

/* Most of a cluster is healthy pods and nodes, whose routine conditions nothing reads. */
static bool condition_is_read(enum kind kind, const char *type, const char *status)
{
	if (kind == KIND_POD)
		return text_among(type, "PodScheduled Ready") && !text_equal(status, "True");
	return type && (kind != KIND_NODE || text_equal(type, "Ready"));
}

static void decode_conditions(struct decoder *decoder, const struct node *list,
                              struct object *object)
{
	LIST(struct condition) found = {0};
	EACH_CHILD(item, list)
		if (condition_is_read(object->kind, node_text(item, "type"), node_text(item, "status")))
			PUSH(decoder->scratch, found,
			     (struct condition){
					 decode_text(decoder, item, "type"), decode_text(decoder, item, "status"),
					 decode_text(decoder, item, "reason"), decode_text(decoder, item, "message"),
					 timestamp_parse(node_text(item, "lastTransitionTime"))});
	POOL_LIST(decoder->pool, object->conditions, found);
}

static const char *decode_name(struct arena *arena, const struct node *metadata)
{
	const char *name = node_text(metadata, "name"), *prefix = node_text(metadata, "generateName");
	/* The API server appends five random characters to at most 58 of the prefix. */
	if (text_empty(name) && !text_empty(prefix))
		return arena_printf(arena, "%.58sxxxxx", prefix);
	return arena_strdup(arena, text_or(name, ""));
}

/* No fix edits what already runs, has ended, or belongs to no known component. */
static bool source_is_read(const struct object *object)
{
	if (kind_runs_components(object->kind))
		return AS(deployment, object)->component != COMPONENT_NONE;
	if (object->kind == KIND_POD_GROUP || object->kind == KIND_BATCH_JOB)
		return !object->owner ||
		       kind_named(object->owner->api_version, object->owner->kind) == KIND_COUNT;
	if (kind_is_job(object->kind))
		return AS(job, object)->state != JOB_SUCCEEDED && AS(job, object)->state != JOB_FAILED;
	return object->kind != KIND_WORKLOAD || !object_is(object, "Admitted");
}

struct object *decode_object(struct decoder *decoder, const struct node *node)
{
	enum kind kind = kind_of(node);
	if (kind == KIND_COUNT)
		return NULL;
	struct arena *arena = decoder->pool->arena;
	const struct node *metadata = node_get(node, "metadata");
	const char *namespace = decode_text(decoder, metadata, "namespace");
	struct object *object = arena_alloc(arena, decoders[kind].size);
	*object = (struct object){
		.kind = kind,
		.deleting = node_get(metadata, "deletionTimestamp"),
		.api_version = decode_text(decoder, node, "apiVersion"),
		.name = decode_name(arena, metadata),
		.namespace = kind_info(kind)->namespaced && namespace ? namespace : "",
		.uid = arena_strdup(arena, node_text(metadata, "uid")),
		.created = timestamp_parse(node_text(metadata, "creationTimestamp")),
		.labels = decode_labels(decoder, node_get(metadata, "labels")),
		.annotations = decode_annotations(decoder, node_get(metadata, "annotations")),
		.owner = decode_owner(decoder, node_get(metadata, "ownerReferences")),
	};
	decode_conditions(decoder, node_find(node, "status.conditions"), object);
	if (decoders[kind].decode)
		decoders[kind].decode(decoder, node, object);
	if (decoder->keeps_source && decoders[kind].keeps_source && source_is_read(object))
		object->source = json_text(arena, node);
	return object;
}

const struct condition *object_condition(const struct object *object, const char *type)
{
	EACH_AT(condition, object->conditions)
		if (text_equal(condition->type, type))
			return condition;
	return NULL;
}

const struct condition *object_is(const struct object *object, const char *type)
{
	const struct condition *condition = object_condition(object, type);
	return condition && text_equal(condition->status, "True") ? condition : NULL;
}

bool object_is_owned_by(const struct object *object, const struct object *owner)
{
	const struct owner *reference = object->owner;
	return reference && text_equal(reference->name, owner->name) &&
	       text_equal(object->namespace, owner->namespace) &&
	       kind_named(reference->api_version, reference->kind) == owner->kind &&
	       (!owner->uid || !*reference->uid || text_equal(owner->uid, reference->uid));
}

int object_compare_age(const struct object *a, const struct object *b)
{
	if (a->proposed != b->proposed)
		return COMPARE(a->proposed, b->proposed);
	if (a->created != b->created)
		return COMPARE(a->created, b->created);
	int order = strcmp(a->namespace, b->namespace);
	return order ? order : strcmp(a->name, b->name);
}

const char *object_reference(struct arena *arena, const struct object *object)
{
	return arena_printf(arena, "%s/%s", kind_info(object->kind)->name, object->name);
}

const char *object_title(struct arena *arena, const struct object *object)
{
	return arena_printf(arena, "%s %s%s%s",
	                    object->kind == KIND_VOLCANO_JOB ? "Volcano Job"
	                                                     : kind_info(object->kind)->name,
	                    object->namespace, *object->namespace ? "/" : "", object->name);
}

struct node *object_tree(struct arena *arena, const struct object *object)
{
	return object->source ? json_parse(arena, object->source, strlen(object->source)) : NULL;
}
