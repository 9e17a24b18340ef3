#ifndef CORE_OBJECTS_KUEUE_OBJECTS_H
#define CORE_OBJECTS_KUEUE_OBJECTS_H

/* Kueue's kinds, the same whichever API version they came in. */

#include "core/jobs/job.h"
#include "core/objects/object.h"

#define KUEUE_QUEUE_LABEL "kueue.x-k8s.io/queue-name"
#define KUEUE_PRIORITY_LABEL "kueue.x-k8s.io/priority-class"
#define KUEUE_JOB_UID_LABEL "kueue.x-k8s.io/job-uid"
#define KUEUE_DEADLINE_LABEL "kueue.x-k8s.io/max-exec-time-seconds"
#define KUEUE_WORKLOAD_ANNOTATION "kueue.x-k8s.io/workload"
#define KUEUE_REQUIRED_TOPOLOGY "kueue.x-k8s.io/podset-required-topology"
#define KUEUE_PREFERRED_TOPOLOGY "kueue.x-k8s.io/podset-preferred-topology"
#define KUEUE_UNCONSTRAINED_TOPOLOGY "kueue.x-k8s.io/podset-unconstrained-topology"
#define KUEUE_SLICE_TOPOLOGY "kueue.x-k8s.io/podset-slice-required-topology"
#define KUEUE_SLICE_SIZE "kueue.x-k8s.io/podset-slice-size"
#define KUEUE_SLICE_LAYERS KUEUE_SLICE_TOPOLOGY "-constraints"
#define KUEUE_POD_SET_GROUP "kueue.x-k8s.io/podset-group-name"
#define KUEUE_MULTIKUEUE "kueue.x-k8s.io/multikueue"
#define KUEUE_PROVISIONING "kueue.x-k8s.io/provisioning-request"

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
	const char *pod_set; /* in a Workload */
};

struct check_rule {
	const char *name;
	struct strings flavors; /* none means all */
};

typedef SPAN(struct flavor_usage) usage_span;

/* Also a Cohort, which has only a parent, groups and a weight. */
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
	int64_t borrowing_threshold; /* the highest priority that it evicts in order to borrow */
	double weight;               /* under fair sharing */
	const char *flavor_preference;
	bool strict_fifo, next_flavor_before_borrowing, evicts_before_next_flavor;
	bool orders_by_usage; /* admission fair sharing */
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

struct topology {
	struct object meta;
	struct strings levels; /* node labels, the widest first */
};

struct provisioning_request {
	struct object meta;
	const char *class_name;
	struct strings templates;
};

struct pod_template {
	struct object meta;
	const struct pod_spec *spec;
};

/* The pods of one pod set that Kueue put in one domain of the lowest level. */
struct placed_pods {
	const char *pod_set;
	label_set domain;
	int64_t count;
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
	SPAN(struct placed_pods) placed;
	SPAN(resources) requests; /* Kueue's own totals while it waits, by pod set */
	SPAN(struct check_state) checks;
	int64_t requeue_count, requeue_at;
	int64_t deadline; /* maximumExecutionTimeSeconds, or 0 */
};

void decode_cluster_queue(struct decoder *decoder, const struct node *node, struct object *object);
void decode_local_queue(struct decoder *decoder, const struct node *node, struct object *object);
void decode_resource_flavor(struct decoder *decoder, const struct node *node,
                            struct object *object);
void decode_admission_check(struct decoder *decoder, const struct node *node,
                            struct object *object);
void decode_topology(struct decoder *decoder, const struct node *node, struct object *object);
void decode_provisioning_request(struct decoder *decoder, const struct node *node,
                                 struct object *object);
void decode_pod_template(struct decoder *decoder, const struct node *node, struct object *object);
void decode_workload(struct decoder *decoder, const struct node *node, struct object *object);

#endif
