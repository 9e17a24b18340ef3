#ifndef RULES_NODES_FILTERS_H
#define RULES_NODES_FILTERS_H

/*
 * The tests that keep a pod off a node. Volcano, kube-scheduler and the counts that diagnose prints
 * all go through the one list of them.
 */

#include "rules/model/refusal.h"

/* The nodes that a scheduler works with. */
struct node_scope {
	label_set any_of; /* its own selector; empty selects all */
	node_state_list seen;
	struct map unseen; /* by address */
	bool has_stand_in; /* another scheduler that runs may place the same pods, on other nodes */
};

#define EVERY_FILTER UINT64_MAX

/* How one scheduler filters nodes for one group. */
struct node_policy {
	uint64_t filters;               /* those that it applies; see filter_bit */
	const struct node_scope *scope; /* NULL for all nodes */
	const node_state_list *within;  /* one topology domain, or NULL */
	/* Volcano's nodegroup plugin, or NULL. */
	bool (*admits)(const void *context, const struct node_state *node_state);
	const void *context;
};

/* A pod that is looking for a node. */
struct node_query {
	struct world *world;
	const struct node_policy *policy;
	const struct task *task;
};

/* The terms on which several pods are being fitted together. */
struct packing {
	struct arena *arena;
	struct world *world;
	const struct node_policy *policy;
	bool on_empty;      /* as if every pod that is on a node had been evicted */
	task_list siblings; /* a term that one of these could meet, once placed, is left out */
	task_list on_trial;
};

/* Pods with equal inputs pass a test on the same nodes. Equal values are pooled at one address. */
struct filter_inputs {
	uint64_t first, second;
};

struct constraint_list;

/* It has whichever of the tests it needs; the others are NULL. */
struct node_filter {
	const char *key;     /* its name in an answer, and the key to any longer wording */
	enum cause_id cause; /* when it is this filter that leaves the pod no node */
	enum {
		CLEARED_BY_NOTHING,  /* someone must change the pod or the node */
		CLEARED_BY_EVICTION, /* pods are in the way, so their ending clears it too */
		CLEARED_BY_TIME,     /* something may yet arrive, such as a pod to be near */
	} cleared_by;

	/* An object that is missing or of no use, so that the pod can go nowhere. */
	struct object_name (*lacks)(const struct node_query *query);
	/* A test that no other pod bears on. It is made once for each value of `inputs`. */
	bool (*suits)(const struct node_query *query, const struct node_state *node_state);
	struct filter_inputs (*inputs)(const struct task *task); /* NULL if it reads no pod */
	/* A test against the pods that are on the node, or on trial there. */
	bool (*has_room)(const struct packing *packing, const struct task *task,
	                 const struct node_state *node_state);
	/* A test against the pods of a whole topology domain; see constraints.h. */
	void (*add_constraints)(const struct packing *packing, const struct task *task,
	                        struct constraint_list *constraints);
};

extern const struct node_filter claim_filter, scope_filter, resource_filter, selector_filter,
	node_group_filter, cordon_filter, taint_filter, pod_affinity_filter, pod_anti_affinity_filter,
	spread_filter, host_port_filter;
extern const struct node_filter binding_filter, volume_filter, free_volume_filter;
extern const struct node_filter device_claim_filter, device_match_filter, device_filter,
	free_device_filter;

/* In the order that they are tried and counted. It ends in NULL. */
extern const struct node_filter *const node_filters[];

#define EACH_FILTER(name, policy) \
	for (const struct node_filter *const *name##_at = node_filters, *(name); \
	     ((name) = *name##_at); name##_at++) \
		if ((policy)->filters & BIT(name##_at - node_filters))

uint64_t filter_bit(const struct node_filter *filter);
/* Whether the filter goes by the pods that are on nodes, or only by those on trial. */
bool sees_bound_pods(const struct packing *packing, const struct node_filter *filter);

/* What keeps the pod off every node. */
struct missing_object {
	const struct node_filter *filter; /* NULL if nothing does */
	struct object_name object;
};
struct missing_object missing_object(const struct node_query *query);
/* The first filter that the node does not suit, or NULL. */
const struct node_filter *filter_against(const struct node_query *query,
                                         const struct node_state *node_state);
/* The nodes that suit every filter; the same nodes make the same list. */
const node_state_list *matching_nodes(const struct node_query *query);

bool scope_selects(const struct node_scope *scope, const struct node_state *node_state);
/* True where there are none at all. */
bool node_terms_hold(node_term_span terms, const struct node_state *node_state);
bool node_is_selected(const struct node_state *node_state, const struct pod_spec *spec);
bool ports_clash(const struct pod_spec *a, const struct pod_spec *b);

#endif
