#include "rules/volcano/switches.h"

#include <string.h>

#include "core/base/text.h"

static const char *const releases_with[VOLCANO_SWITCH_COUNT] = {
	[COUNTS_EPHEMERAL_STORAGE] = "1.7+",
	[COUNTS_PODS] = "1.8.2+",
	[COUNTS_OBJECT_COUNTS] = "-1.5",
	[IGNORES_VGPU] = "1.8-1.12",
	[COUNTS_OVERHEAD] = "1.6+",
	[COUNTS_SIDECARS] = "1.10+",
	[COUNTS_POD_LEVEL_REQUESTS] = "1.15+",
	[DROPS_UNREADY_NODES] = "-1.10",
	[DROPS_OVERFULL_NODES] = "-1.7",
	[MAXIMUM_DROPS_ZEROS] = "-1.12.2",

	[INQUEUE_RESERVES_IN_FULL] = "-1.14",
	[RUNNING_RESERVES_REST] = "1.5.1+",
	[REST_IN_WHOLE_UNITS] = "-1.14.2 1.15.0",
	[REST_KEEPS_EVERY_NAME] = "1.5.1",
	[DEDUCTS_GATED_PODS] = "1.10+",
	[HAS_ELASTIC] = "1.6+",
	[ELASTIC_IS_ALL_OR_NOTHING] = "1.6-1.9.0 1.10.0",
	[FAILED_GROUP_RESERVES] = "-1.10",
	[REJECTED_GROUP_RESERVES] = "1.4+",

	[HAS_GUARANTEE] = "1.5+",
	[GUARANTEE_AFTER_MET] = "1.5-1.6",
	[CAPABILITY_NEEDS_EVERY_KEY] = "1.4.0",
	[OMITTED_CAPABILITY_IS_ZERO] = "-1.4",
	[CAPABILITY_ZEROES_OTHER_SCALARS] = "1.5-1.8.1",
	[COMPARES_UNREQUESTED] = "-1.9",
	[COMPARES_EXACTLY] = "1.10+",
	[LAST_POD_MAY_OVERSHOOT] = "-1.5.0",
	[ENQUEUE_SKIPS_UNLISTED_SCALARS] = "-1.9",
	[CLOSED_QUEUE_BLOCKS] = "1.12+",
	[HAS_QUEUE_PRIORITY] = "1.10+",
	[DESERVED_CLAMPED_TO_REQUEST] = "1.9-1.11",

	[HAS_HIERARCHY] = "1.11+",
	[ROOT_READS_SPEC] = "1.13+",
	[ROOT_IS_UNLIMITED] = "1.14.2+",
	[CHILD_NEEDS_PARENT_SCALARS] = "1.11-1.12",
	[TREE_CLAMPS_DESERVED] = "1.11-1.12",
	[TREE_SUMS_STOP_CLUSTER] = "1.11-1.13",
	[ENQUEUE_TESTS_ANCESTORS] = "1.12+",

	[GUARANTEES_CAN_CRASH] = "1.5-1.9.0 1.10.0",
	[SHARING_CAN_CRASH] = "1.5-1.11",
	[TREE_GUARANTEES_CAN_CRASH] = "1.11",
	[OVERCOMMIT_CAN_CRASH] = "1.8",
	[QUOTA_PLUGIN_CAN_CRASH] = "1.6.0",
	[TREE_FAULT_CAN_CRASH] = "1.13.0",

	[ALLOCATE_CAN_ENQUEUE] = "1.7+",
	[ZERO_ROLE_MINIMUM_IS_INVALID] = "-1.5",
	[HAS_SUBGROUPS] = "1.14+",
	[FIRST_MISFIT_ENDS_TURN] = "-1.9",
	[PODS_SHARE_NODE_FAILURES] = "1.5-1.9",
	[CHECKS_TOPOLOGY_SPREAD] = "1.7+",
	[FILTERS_CAN_BE_DISABLED] = "1.8+",
	[NODEGROUP_READS_GROUP_QUEUE] = "1.13+",
	[PREEMPTABLE_BY_DEFAULT] = "1.7+",

	[SKIPS_UNKNOWN_ACTIONS] = "1.12-1.13",
	[LIMITS_CAN_BE_DISABLED] = "1.8+",
	[IGNORES_QUOTED_FACTOR] = "1.6+",
	[IGNORES_INTEGER_FACTOR] = "1.6.0",

	[MINIMUM_IS_QUOTA_USAGE] = "1.6+",
	[MINIMUM_NAMES_DEVICES] = "-1.5 1.7+",
	[MINIMUM_TAKES_EACH_TASK] = "1.10+",
	[NAMESPACE_NAMES_QUEUE] = "1.7-1.11",
	[GROUP_NEEDS_OPEN_QUEUE] = "1.12+",
	[POD_NEEDS_OPEN_QUEUE] = "1.7-1.11",
	[POD_NEEDS_ENQUEUED_GROUP] = "-1.5.0",
};

_Static_assert(VOLCANO_SWITCH_COUNT <= 64, "the switches are the bits of one word");

uint64_t switches_of(struct switch_table *table, struct version release)
{
	if (table->switches && !version_compare(release, table->latest))
		return table->switches;
	table->latest = release;
	table->switches = 0;
	release = release_nearest(PROJECT_VOLCANO, release);
	for (int which = 0; which < table->count; which++)
		if (version_within(release, table->releases_with[which]))
			table->switches |= BIT(which);
	return table->switches;
}

uint64_t volcano_switches(struct version release)
{
	static _Thread_local struct switch_table table = {.releases_with = releases_with,
	                                                  .count = VOLCANO_SWITCH_COUNT};
	return switches_of(&table, release);
}

bool volcano_setup_has(struct version release, enum volcano_setup_switch which)
{
	static const char *const releases[] = {
		[TAKES_SEVERAL_NAMES] = "1.7+",       [WEBHOOK_TAKES_SCHEDULER_NAME] = "1.7+",
		[STORES_DEFAULT_QUEUE] = "1.7+",      [ARGUMENTS_ARE_TEXT] = "-1.5",
		[PARSES_QUOTED_FLAGS] = "-1.5 1.15+", [ALLOCATES_DEVICES_BY_DEFAULT] = "1.15+",
		[CAN_ALLOCATE_DEVICES] = "1.12+",     [DEVICE_GATE_IS_SHUT] = "1.12-1.13",
	};
	return version_within(release_nearest(PROJECT_VOLCANO, release), releases[which]);
}

bool volcano_has(const struct volcano_rules *rules, enum volcano_switch which)
{
	return rules->switches & BIT(which);
}

bool volcano_suffers(struct volcano_rules *rules, enum volcano_switch which)
{
	rules->felt |= rules->switches & BIT(which);
	return volcano_has(rules, which);
}

static bool is_counted(const struct volcano_rules *rules, const char *name)
{
	if (text_equal(name, "cpu") || text_equal(name, "memory"))
		return true;
	if (text_equal(name, "pods"))
		return volcano_has(rules, COUNTS_PODS);
	if (text_equal(name, "ephemeral-storage"))
		return volcano_has(rules, COUNTS_EPHEMERAL_STORAGE);
	if (!strchr(name, '/'))
		return text_starts(name, "hugepages-") || text_starts(name, "attachable-volumes-");
	if (text_starts(name, "count/"))
		return volcano_has(rules, COUNTS_OBJECT_COUNTS);
	if (text_starts(name, "volcano.sh/vgpu-memory") || text_equal(name, "volcano.sh/vgpu-cores"))
		return !volcano_has(rules, IGNORES_VGPU);
	return resource_is_extended(name) || text_contains(name, "kubernetes.io/");
}

struct vector volcano_vector(const struct volcano_rules *rules, resources amounts)
{
	struct vector vector = {0};
	EACH_AT(amount, amounts) {
		if (!is_counted(rules, amount->name))
			continue;
		int dimension = dimension_of(rules->dimensions, amount->name);
		vector_set(&vector, dimension, dimension_amount(dimension, amount->value));
	}
	return vector;
}
