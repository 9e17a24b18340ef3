#ifndef CORE_OBJECTS_KUBERNETES_OBJECTS_H
#define CORE_OBJECTS_KUBERNETES_OBJECTS_H

/* The built-in kinds. decode_object calls the decode functions with `meta` already filled. */

#include "core/objects/object.h"
#include "core/parts/pod_spec.h"

enum pod_phase { POD_PENDING, POD_RUNNING, POD_SUCCEEDED, POD_FAILED, POD_UNKNOWN };

struct container_state {
	const char *name;
	const char *state;            /* waiting, running or terminated */
	const char *reason, *message; /* the message only while waiting */
	const char *last_reason;      /* of the run before */
	int64_t finished;             /* when the run with that exit code ended, or 0 */
	int32_t exit_code, restarts;
	int32_t is_init, ready;
};

struct pod {
	struct object meta;
	const struct pod_spec *spec;
	const char *node_name, *address;
	const char *nominated_node; /* where a scheduler is making room for it, or NULL */
	const char *reason;         /* such as Evicted */
	enum pod_phase phase;
	int64_t started;
	int64_t due_to_go; /* the end of its grace period, if it is terminating */
	SPAN(struct container_state) states;
	label_set made_claims; /* the ResourceClaims made for it, by its own names for them */
};

struct cluster_node {
	struct object meta;
	resources allocatable;
	taint_span taints;
	struct strings images; /* that it has pulled, each under all its names */
	bool cordoned;
};

struct event {
	struct object meta;
	const char *about_kind, *about_name, *about_uid;
	const char *type, *reason, *message;
	int64_t last_seen;
};

struct config_map {
	struct object meta;
	label_set data;
};

struct resource_quota {
	struct object meta;
	resources hard, used;
	selector scopes; /* each key is a scope's name */
};

struct limit_item {
	const char *type;
	resources min, max, default_limits, default_requests, max_ratio;
};

struct limit_range {
	struct object meta;
	SPAN(struct limit_item) limits;
};

/* Also a Kueue WorkloadPriorityClass. */
struct priority_class {
	struct object meta;
	int64_t value;
	bool global_default;
	bool never_preempts;
};

/* A PodDisruptionBudget. */
struct disruption_budget {
	struct object meta;
	selector pods;
	int64_t allowed;
	label_set disrupted; /* by pod name: evictions that `allowed` has counted already */
};

/* A CustomResourceDefinition. */
struct definition {
	struct object meta;
	struct strings served;
};

/* Of scheduler-plugins. */
struct elastic_quota {
	struct object meta;
	resources min, max;
};

/* When it reached its node; its creation, if it has none yet. */
int64_t pod_placed_at(const struct pod *pod);
/* The init container that a pod which has not started is running, sidecars aside; or NULL. */
const struct container_state *running_init_container(const struct pod *pod);

void decode_pod(struct decoder *decoder, const struct node *node, struct object *object);
void decode_cluster_node(struct decoder *decoder, const struct node *node, struct object *object);
void decode_event(struct decoder *decoder, const struct node *node, struct object *object);
void decode_config_map(struct decoder *decoder, const struct node *node, struct object *object);
void decode_resource_quota(struct decoder *decoder, const struct node *node, struct object *object);
void decode_limit_range(struct decoder *decoder, const struct node *node, struct object *object);
void decode_priority_class(struct decoder *decoder, const struct node *node, struct object *object);
void decode_disruption_budget(struct decoder *decoder, const struct node *node,
                              struct object *object);
void decode_definition(struct decoder *decoder, const struct node *node, struct object *object);
void decode_elastic_quota(struct decoder *decoder, const struct node *node, struct object *object);

#endif
