#include "core/parts/meta.h"

#include <string.h>

#include "core/base/text.h"

/* The others are not decoded, and --save leaves them out. */
bool annotation_is_read(const char *key)
{
	static const struct {
		const char *prefix, *names;
	} read[] = {
		{"volcano.sh/", "hierarchy hierarchy-weights numa-topology-policy oversubscription-cpu "
	                    "oversubscription-memory preemptable queue-name sla-waiting-time "
	                    "task-priority task-spec cooldown-time"},
		{"volcano.sh/network-topology-", "mode highest-tier"},
		{"scheduling.volcano.sh/", "queue-name"},
		{"scheduling.k8s.io/", "group-name"},
		{"kueue.x-k8s.io/", "admission-gated-by cluster-queue-name local-queue-name queue-name "
	                        "workload job-min-parallelism"},
		{"kueue.x-k8s.io/podset-", "group-name preferred-topology required-topology slice-size "
	                               "slice-required-topology unconstrained-topology "
	                               "slice-required-topology-constraints"},
		{"volume.kubernetes.io/", "selected-node"},
		{"volume.beta.kubernetes.io/", "storage-class"},
		{"storageclass.", "kubernetes.io/is-default-class beta.kubernetes.io/is-default-class"},
		{"sidecar.istio.io/", "inject nativeSidecar"},
		{"", "sla-waiting-time " SAVED_FLAWS_ANNOTATION},
	};
	for (size_t i = 0; i < ARRAY_SIZE(read); i++)
		if (text_starts(key, read[i].prefix) &&
		    text_among(key + strlen(read[i].prefix), read[i].names))
			return true;
	return text_ends(key, ".sigs.k8s.io/exclusive-topology");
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
