#ifndef CORE_OBJECTS_DEVICE_OBJECTS_H
#define CORE_OBJECTS_DEVICE_OBJECTS_H

/* The kinds of resource.k8s.io, in one form for v1, v1beta2 and v1beta1. */

#include "core/objects/object.h"
#include "core/parts/pod_spec.h"

/* One way to meet a request. */
struct device_option {
	const char *name; /* "gpu", or among alternatives "gpu/large" */
	const char *class_name;
	struct strings selectors; /* CEL */
	toleration_span tolerations;
	int64_t count; /* 0 for all that match on the node */
	int32_t is_for_admin, asks_for_capacity;
};

struct device_request {
	const char *name;
	SPAN(struct device_option) options; /* the first that can be met is taken */
};

struct device_constraint {
	struct strings requests; /* none means all */
	const char *attribute;
	int64_t must_differ;
};

/* In a sharing pool, equal specs have one address. */
struct device_claim_spec {
	SPAN(struct device_request) requests;
	SPAN(struct device_constraint) constraints;
};

struct device_name {
	const char *driver, *pool, *device;
};

/* A ResourceClaim, or a ResourceClaimTemplate, which has only the spec. */
struct device_claim {
	struct object meta;
	const struct device_claim_spec *spec;
	bool is_allocated;
	SPAN(struct device_name) devices; /* that no other claim can then have */
	node_term_span nodes;             /* that reach them; absent for all */
	size_t consumers;                 /* that it is reserved for */
};

struct device_class {
	struct object meta;
	struct strings selectors;
	const char *extended_resource; /* that pods may ask for its devices by, or NULL */
};

/* Taints the devices that pass all of its tests. One that is NULL or empty is not made. */
struct device_taint_rule {
	struct object meta;
	struct taint taint;
	bool has_tests;
	struct device_name devices;
	const char *class_name;
	struct strings selectors;
};

/* An attribute or a capacity. */
struct device_property {
	const char *domain, *name;
	const char *type; /* string, int, bool, version or quantity */
	const char *text;
};

struct device {
	const char *name;
	SPAN(struct device_property) attributes, capacities;
	taint_span taints;
	const char *node_name; /* NULL unless it is a part of one node */
	node_term_span nodes;  /* otherwise those that reach it; absent for all */
	bool is_shareable;     /* several claims can each have a part of its capacity */
	bool is_partition;     /* it overlaps others */
};

struct device_slice {
	struct object meta;
	const char *driver, *pool;
	int64_t generation, slices_in_pool;
	SPAN(struct device) devices;
};

extern const struct saved_fields saved_device_claim, saved_device_class, saved_device_taint_rule,
	saved_device_slice;

void decode_device_claim(struct decoder *decoder, const struct node *node, struct object *object);
void decode_device_class(struct decoder *decoder, const struct node *node, struct object *object);
void decode_device_taint_rule(struct decoder *decoder, const struct node *node,
                              struct object *object);
void decode_device_slice(struct decoder *decoder, const struct node *node, struct object *object);

#endif
