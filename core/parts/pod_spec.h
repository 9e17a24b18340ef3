#ifndef CORE_PARTS_POD_SPEC_H
#define CORE_PARTS_POD_SPEC_H

/* What scheduling needs of a pod or a pod template. */

#include "core/parts/resources.h"
#include "core/parts/volume_request.h"

struct container {
	const char *name, *image;
	resources requests, limits; /* as written */
	const char *restart_policy; /* "Always" makes an init container a sidecar */
};

struct taint {
	const char *key, *value, *effect;
};

struct toleration {
	const char *key, *operator_name, *value, *effect;
};

struct node_term {
	selector labels, fields;
};

struct pod_term {
	selector pods, namespace_selector;
	struct strings namespaces, match_label_keys, mismatch_label_keys;
	const char *topology_key;
};

/* A topology spread constraint with DoNotSchedule. */
struct spread {
	selector pods;
	struct strings match_label_keys;
	const char *topology_key, *affinity_policy, *taints_policy;
	int64_t max_skew, min_domains;
};

struct host_port {
	const char *protocol, *address;
	int64_t number;
};

/* An entry of resourceClaims. It names a ResourceClaim, or a template for one of the pod's own. */
struct claim_use {
	const char *name, *claim, *template;
};

/* An ephemeral volume, for which each pod gets a PersistentVolumeClaim. */
struct own_claim {
	const char *name;
	struct volume_request request;
};

typedef SPAN(struct node_term) node_term_span; /* any one must hold */
typedef SPAN(struct container) container_span;
typedef SPAN(struct taint) taint_span;
typedef SPAN(struct toleration) toleration_span;
typedef SPAN(struct pod_term) pod_term_span;

/* In a sharing pool, equal specs have one address. */
struct pod_spec {
	container_span containers, init_containers;
	resources overhead, pod_requests, pod_limits;
	label_set node_selector;
	node_term_span node_terms; /* required node affinity */
	toleration_span tolerations;
	pod_term_span affinity, anti_affinity; /* the required terms */
	SPAN(struct spread) spreads;
	SPAN(struct host_port) host_ports;
	SPAN(struct claim_use) device_claims;
	SPAN(struct own_claim) own_claims;
	struct strings claims, scheduling_gates;
	const char *scheduler_name, *priority_class, *restart_policy, *runtime_class;
	const char *dns_policy;
	int64_t priority;
	int64_t deadline; /* activeDeadlineSeconds, or 0 */
	bool host_network;
	bool never_preempts;
	bool has_preferences; /* a preferred affinity, or a spread with ScheduleAnyway */
};

/* Never NULL, whatever the node is. */
const struct pod_spec *decode_pod_spec(struct decoder *decoder, const struct node *node);
/* Absent if the node selector is. */
node_term_span decode_node_terms(struct decoder *decoder, const struct node *required);
struct taint decode_taint(struct decoder *decoder, const struct node *node);
taint_span decode_taints(struct decoder *decoder, const struct node *list);
toleration_span decode_tolerations(struct decoder *decoder, const struct node *list);

/* Requests, with limits standing in for missing ones, as the API server defaults a pod. */
resources container_requests(struct arena *arena, const struct container *container);
/* The whole pod as Kubernetes counts it: init containers, sidecars, pod-level values, overhead. */
resources pod_requests(struct arena *arena, const struct pod_spec *spec);
resources pod_limits(struct arena *arena, const struct pod_spec *spec);

/* Whether the pod asks its node's DNS, which does not know the cluster's Services. */
bool pod_uses_node_dns(const struct pod_spec *spec);

/* The first NoSchedule or NoExecute taint that nothing tolerates, or NULL. */
const struct taint *untolerated_taint(taint_span taints, toleration_span tolerations);
/* "dedicated=ml:NoSchedule" */
const char *taint_text(struct arena *arena, const struct taint *taint);

#endif
