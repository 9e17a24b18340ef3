#ifndef CORE_OBJECTS_KUEUE_OBJECTS_H
#define CORE_OBJECTS_KUEUE_OBJECTS_H

/* Kueue's kinds, the same whichever API version they came in. */

#include "core/jobs/job.h"
#include "core/objects/object.h"

#define KUEUE_QUEUE_LABEL "kueue.x-k8s.io/queue-name"
#define KUEUE_PRIORITY_LABEL "kueue.x-k8s.io/priority-class"
#define KUEUE_JOB_UID_LABEL "kueue.x-k8s.io/job-uid"
#define KUEUE_WORKLOAD_ANNOTATION "kueue.x-k8s.io/workload"
#define KUEUE_REQUIRED_TOPOLOGY "kueue.x-k8s.io/podset-required-topology"
#define KUEUE_MULTIKUEUE "kueue.x-k8s.io/multikueue"

/* A resource that `borrowing` or `lending` lacks has no such limit. */
struct flavor_quota {
	const char *flavor;
	resources nominal, borrowing, lending;
};

struct resource_group {
	struct strings covered;
	SPAN(struct flavor_quota) flavors;
};

struct flavor_usage {
	const char *flavor;
	resources amounts;
};

struct check_rule {
	const char *name;
	struct strings flavors; /* none means all */
};

typedef SPAN(struct flavor_usage) usage_span;

/* Also a Cohort, which has only a parent and groups. */
struct cluster_queue {
	struct object meta;
	const char *parent; /* the cohort */
	SPAN(struct resource_group) groups;
	selector namespace_selector;
	SPAN(struct check_rule) checks;
	usage_span reserved;
	const char *stop_policy; /* NULL for None */
	/* Preemption policies; NULL for Never. */
	const char *preempt_within, *reclaim_within_cohort, *preempt_to_borrow;
	bool strict_fifo, next_flavor_before_borrowing;
};

struct local_queue {
	struct object meta;
	const char *cluster_queue;
	const char *stop_policy; /* NULL for None */
};

struct resource_flavor {
	struct object meta;
	label_set node_labels;
	taint_span taints;
	toleration_span tolerations;
	const char *topology;
};

struct admission_check {
	struct object meta;
	const char *controller;
};

struct check_state {
	const char *name, *state, *message;
};

struct workload {
	struct object meta;
	role_span pod_sets;
	const char *queue;
	int64_t priority;
	bool active;
	const char *admitted_by; /* the ClusterQueue that reserved quota, or NULL */
	usage_span usage;
	SPAN(resources) requests; /* Kueue's own totals while it waits, by pod set */
	SPAN(struct check_state) checks;
	int64_t requeue_count, requeue_at;
};

void decode_cluster_queue(struct decoder *decoder, const struct node *node, struct object *object);
void decode_local_queue(struct decoder *decoder, const struct node *node, struct object *object);
void decode_resource_flavor(struct decoder *decoder, const struct node *node,
                            struct object *object);
void decode_admission_check(struct decoder *decoder, const struct node *node,
                            struct object *object);
void decode_workload(struct decoder *decoder, const struct node *node, struct object *object);

#endif
