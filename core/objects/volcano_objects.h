#ifndef CORE_OBJECTS_VOLCANO_OBJECTS_H
#define CORE_OBJECTS_VOLCANO_OBJECTS_H

#include "core/objects/object.h"
#include "core/parts/network_topology.h"
#include "core/parts/resources.h"

#define VOLCANO_GROUP_ANNOTATION "scheduling.k8s.io/group-name"
#define VOLCANO_QUEUE_ANNOTATION "scheduling.volcano.sh/queue-name"
#define VOLCANO_PARTITION_LABEL "volcano.sh/partition-id"
#define COSCHEDULING_GROUP_LABEL "scheduling.x-k8s.io/pod-group"

struct subgroup_policy {
	const char *name;
	selector pods;
	struct strings match_label_keys;
	int64_t size, min_subgroups;
	const struct network_topology *topology; /* or NULL */
};

/* Volcano's PodGroup, or the one of scheduler-plugins, which has only the minimums and a phase. */
struct pod_group {
	struct object meta;
	int64_t min_member;
	resources min_resources;
	resources min_task_member; /* by role */
	SPAN(struct subgroup_policy) subgroups;
	const char *queue, *priority_class, *phase;
	const struct network_topology *topology; /* or NULL */
};

struct node_groups {
	struct strings required, preferred;
};

struct queue {
	struct object meta;
	int64_t weight, priority;
	resources capability, deserved, guarantee;
	resources reported_allocated;
	const char *parent, *state;
	bool reclaimable;
	bool has_affinity;
	struct node_groups affinity, anti_affinity;
};

/* The nodes that have the name, or match the pattern or the labels. Each may be absent. */
struct hyper_member {
	const char *name, *pattern;
	selector labels;
};

struct hyper_node {
	struct object meta;
	int64_t tier;
	const char *tier_name;
	SPAN(struct hyper_member) nodes;
	struct strings children; /* other HyperNodes */
};

void decode_pod_group(struct decoder *decoder, const struct node *node, struct object *object);
void decode_queue(struct decoder *decoder, const struct node *node, struct object *object);
void decode_hyper_node(struct decoder *decoder, const struct node *node, struct object *object);

#endif
