#ifndef RULES_VOLCANO_SWITCHES_H
#define RULES_VOLCANO_SWITCHES_H

/*
 * How Volcano's releases differ. Fixes are cherry-picked, so behaviour is not monotonic in the
 * version number, and the models ask for a switch and never compare versions.
 */

#include "core/base/release.h"
#include "rules/model/vector.h"

enum volcano_switch {
	/* Counting resources */
	COUNTS_EPHEMERAL_STORAGE,
	COUNTS_PODS,
	COUNTS_OBJECT_COUNTS,
	IGNORES_VGPU,
	COUNTS_OVERHEAD,
	COUNTS_SIDECARS,
	COUNTS_POD_LEVEL_REQUESTS,
	DROPS_UNREADY_NODES,
	DROPS_OVERFULL_NODES,
	MAXIMUM_DROPS_ZEROS,

	/* What a group reserves */
	INQUEUE_RESERVES_IN_FULL,
	RUNNING_RESERVES_REST,
	REST_IN_WHOLE_UNITS,
	REST_KEEPS_EVERY_NAME,
	DEDUCTS_GATED_PODS,
	HAS_ELASTIC,
	ELASTIC_IS_ALL_OR_NOTHING,
	FAILED_GROUP_RESERVES,
	REJECTED_GROUP_RESERVES,

	/* Queue limits */
	HAS_GUARANTEE,
	GUARANTEE_AFTER_MET,
	CAPABILITY_NEEDS_EVERY_KEY,
	OMITTED_CAPABILITY_IS_ZERO,
	CAPABILITY_ZEROES_OTHER_SCALARS,
	COMPARES_UNREQUESTED,
	COMPARES_EXACTLY,
	LAST_POD_MAY_OVERSHOOT,
	ENQUEUE_SKIPS_UNLISTED_SCALARS,
	CLOSED_QUEUE_BLOCKS,
	HAS_QUEUE_PRIORITY,
	DESERVED_CLAMPED_TO_REQUEST,

	/* The queue tree */
	HAS_HIERARCHY,
	ROOT_READS_SPEC,
	ROOT_IS_UNLIMITED,
	CHILD_NEEDS_PARENT_SCALARS,
	TREE_CLAMPS_DESERVED,
	TREE_SUMS_STOP_CLUSTER,
	ENQUEUE_TESTS_ANCESTORS,

	/* Crashes */
	GUARANTEES_CAN_CRASH,
	SHARING_CAN_CRASH,
	TREE_GUARANTEES_CAN_CRASH,
	OVERCOMMIT_CAN_CRASH,
	QUOTA_PLUGIN_CAN_CRASH,
	TREE_FAULT_CAN_CRASH,

	/* Actions and other plugins */
	ALLOCATE_CAN_ENQUEUE,
	ZERO_ROLE_MINIMUM_IS_INVALID,
	HAS_SUBGROUPS,
	FIRST_MISFIT_ENDS_TURN,
	PODS_SHARE_NODE_FAILURES,
	CHECKS_TOPOLOGY_SPREAD,
	FILTERS_CAN_BE_DISABLED,
	NODEGROUP_READS_GROUP_QUEUE,
	PREEMPTABLE_BY_DEFAULT,

	/* Configuration */
	SKIPS_UNKNOWN_ACTIONS,
	LIMITS_CAN_BE_DISABLED,
	IGNORES_QUOTED_FACTOR,
	IGNORES_INTEGER_FACTOR,

	/* The controller, and the webhooks that an operator meets */
	MINIMUM_IS_QUOTA_USAGE,
	MINIMUM_NAMES_DEVICES,
	MINIMUM_TAKES_EACH_TASK,
	NAMESPACE_NAMES_QUEUE,
	GROUP_NEEDS_OPEN_QUEUE,
	POD_NEEDS_OPEN_QUEUE,
	POD_NEEDS_ENQUEUED_GROUP,

	VOLCANO_SWITCH_COUNT
};

/* How releases read their flags and configuration. None is a defect, so no model turns one off. */
enum volcano_setup_switch {
	TAKES_SEVERAL_NAMES,
	WEBHOOK_TAKES_SCHEDULER_NAME,
	STORES_DEFAULT_QUEUE, /* in a group that names none, by a webhook or by the CRD */
	ARGUMENTS_ARE_TEXT,
	PARSES_QUOTED_FLAGS,
	CAN_ALLOCATE_DEVICES,
	DEVICE_GATE_IS_SHUT,
	ALLOCATES_DEVICES_BY_DEFAULT,
};

/* A release's way of counting and deciding. */
struct volcano_rules {
	uint64_t switches;
	uint64_t felt; /* the defects that changed some result */
	struct dimensions *dimensions;
};

/* A run asks about one release for every job, and the ranges are slow to read, so it remembers. */
struct switch_table {
	const char *const *releases_with;
	int count;
	struct version latest;
	uint64_t switches;
};

uint64_t switches_of(struct switch_table *table, struct version release);
uint64_t volcano_switches(struct version release);
bool volcano_setup_has(struct version release, enum volcano_setup_switch which);
bool volcano_has(const struct volcano_rules *rules, enum volcano_switch which);
/* The same for a defect, asked only where it matters, so that it is noted as felt. */
bool volcano_suffers(struct volcano_rules *rules, enum volcano_switch which);

/* Leaves out the names that this release does not count. */
struct vector volcano_vector(const struct volcano_rules *rules, resources amounts);

#endif
