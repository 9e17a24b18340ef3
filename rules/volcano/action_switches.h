#ifndef RULES_VOLCANO_ACTION_SWITCHES_H
#define RULES_VOLCANO_ACTION_SWITCHES_H

/* How Volcano's releases differ in eviction and topology. No model turns one of these off. */

#include <stdint.h>

#include "core/base/release.h"

enum action_switch {
	EVICTION_IS_MODELLED,
	HONOURS_NEVER, /* preempt and reclaim do; the gang actions never have */

	/* Choosing victims */
	EMPTIED_TIER_IS_FINAL,
	VICTIM_QUEUES_ARE_ORDERED,
	VICTIM_JOBS_TIE_BY_POD, /* and not by their own age */
	SMALL_QUEUE_IS_SPARED,  /* one that holds less of something than the pod asks for */
	CAPACITY_COMPARES_LISTED,
	CAPACITY_SORTS_VICTIMS,
	HAS_ANCESTOR_RECLAIM,
	COOLDOWN_STOPS_RECLAIM,
	EMPTY_DESERVED_IS_FULL_SHARE,

	/* preempt */
	FAILED_NODE_KEEPS_EVICTIONS,
	NOMINATION_ENDS_PREEMPTION,
	PREEMPT_SKIPS_TOPOLOGY,
	PREEMPT_CAN_REPRIEVE,

	/* reclaim */
	RECLAIM_SERVES_EVERY_POD, /* and not only a starving job's */
	RECLAIM_ASKS_ALLOCATABLE,
	RECLAIM_IGNORES_GANG,
	RECLAIM_IGNORES_IDLE,
	RECLAIM_ALWAYS_EVICTS,
	RECLAIM_NODES_ARE_UNORDERED,
	CAPACITY_RECLAIMS_UNTIL_FULL,
	CAPACITY_RECLAIMS_FOR_ANY_SHORTFALL,
	CAPABILITY_LIMITS_RECLAIM,

	/* Topology */
	HAS_HYPER_NODES,
	TOPOLOGY_NEEDS_PLUGIN,
	HAS_TIER_NAMES,
	CLUSTER_IS_TOP_TIER, /* one above the highest of any HyperNode */
	DOMAIN_MUST_HOLD_EVERY_POD,
	SOFT_IS_HARD_AT_TOP,

	/* The controller */
	PODS_TAKE_JOB_CLASS,
	GROUP_READS_TOPOLOGY_ANNOTATIONS,

	ACTION_SWITCH_COUNT
};

/* One bit for each. */
uint64_t action_switches(struct version release);

#endif
