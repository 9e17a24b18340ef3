#include "rules/volcano/action_switches.h"

#include "rules/volcano/switches.h"

static const char *const releases_with[ACTION_SWITCH_COUNT] = {
	[EVICTION_IS_MODELLED] = "1.9+",
	[HONOURS_NEVER] = "1.11+",

	[EMPTIED_TIER_IS_FINAL] = "-1.10",
	[VICTIM_QUEUES_ARE_ORDERED] = "1.10+",
	[VICTIM_JOBS_TIE_BY_POD] = "1.15+",
	[SMALL_QUEUE_IS_SPARED] = "-1.11.0",
	[CAPACITY_COMPARES_LISTED] = "1.14+",
	[CAPACITY_SORTS_VICTIMS] = "1.15+",
	[HAS_ANCESTOR_RECLAIM] = "1.15+",
	[COOLDOWN_STOPS_RECLAIM] = "1.12+",
	[EMPTY_DESERVED_IS_FULL_SHARE] = "1.14+",

	[FAILED_NODE_KEEPS_EVICTIONS] = "-1.14",
	[NOMINATION_ENDS_PREEMPTION] = "1.13+",
	[PREEMPT_SKIPS_TOPOLOGY] = "1.14+",
	[PREEMPT_CAN_REPRIEVE] = "1.13+",

	[RECLAIM_SERVES_EVERY_POD] = "-1.10",
	[RECLAIM_ASKS_ALLOCATABLE] = "-1.10",
	[RECLAIM_IGNORES_GANG] = "-1.13",
	[RECLAIM_IGNORES_IDLE] = "-1.13",
	[RECLAIM_ALWAYS_EVICTS] = "-1.14",
	[RECLAIM_NODES_ARE_UNORDERED] = "-1.9",
	[CAPACITY_RECLAIMS_UNTIL_FULL] = "-1.9",
	[CAPACITY_RECLAIMS_FOR_ANY_SHORTFALL] = "1.13.1+",
	[CAPABILITY_LIMITS_RECLAIM] = "1.15+",

	[HAS_HYPER_NODES] = "1.12+",
	[TOPOLOGY_NEEDS_PLUGIN] = "1.14+",
	[HAS_TIER_NAMES] = "1.14+",
	[CLUSTER_IS_TOP_TIER] = "1.14+",
	[DOMAIN_MUST_HOLD_EVERY_POD] = "1.14+",
	[SOFT_IS_HARD_AT_TOP] = "1.14.3+",

	[PODS_TAKE_JOB_CLASS] = "1.11+",
	[GROUP_READS_TOPOLOGY_ANNOTATIONS] = "1.13+",
};

uint64_t action_switches(struct version release)
{
	static _Thread_local struct switch_table table = {.releases_with = releases_with,
	                                                  .count = ACTION_SWITCH_COUNT};
	return switches_of(&table, release);
}
