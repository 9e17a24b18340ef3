#ifndef RULES_MODEL_GROUNDS_H
#define RULES_MODEL_GROUNDS_H

/* Why a holder may be evicted for a job, or may not, in terms that every system shares. */

#include "rules/model/refusal.h"

/* Beside each is what it reads of `struct grounds`. `queue` is the holder's. */
enum ground {
	GROUND_NONE,
	/* It may be evicted. */
	GROUND_LOWER_PRIORITY,      /* value and bar: the two priorities */
	GROUND_NEWER_AT_SAME_RANK,  /* value: the priority of both */
	GROUND_BEYOND_DESERVED,     /* queue, resource; value: in use; bar: deserved */
	GROUND_BORROWING,           /* queue, resource; value: in use; bar: the nominal quota */
	GROUND_LARGER_SHARE,        /* queue, or none for the job's own; value and bar: the shares */
	GROUND_BEYOND_GANG_MINIMUM, /* value: its pods; bar: the minimum */
	GROUND_KEEPS_LARGER_SHARE,  /* value: its dominant share without the pod; bar: the job's with it
	                             */
	/* It may not. */
	GROUND_NO_LOWER_PRIORITY, /* as GROUND_LOWER_PRIORITY */
	GROUND_WITHIN_DESERVED,   /* as GROUND_BEYOND_DESERVED; the resource may be NULL */
	GROUND_WITHIN_GUARANTEE,  /* queue, resource; bar: the guarantee */
	GROUND_NOT_BORROWING,     /* as GROUND_BORROWING; the resource may be NULL */
	GROUND_NO_LARGER_SHARE,   /* as GROUND_LARGER_SHARE */
	GROUND_AT_GANG_MINIMUM,   /* bar: the minimum */
	GROUND_IN_OTHER_QUEUE,    /* queue */
	GROUND_IN_SAME_QUEUE,
	GROUND_LOSES_SHARE, /* as GROUND_KEEPS_LARGER_SHARE */
	GROUND_CRITICAL,
	/* The job may not evict. `queue` is its own; value: what that would use; bar: the limit. */
	GROUND_WOULD_EXCEED_DESERVED,
	GROUND_WOULD_EXCEED_CAPABILITY,
	/* Either way. */
	GROUND_SETTING, /* setting, such as "reclaimable: false"; queue: whatever has it, or none */
};

struct grounds {
	enum ground ground;
	struct object_name queue;
	const char *resource;
	double value,
		bar; /* the holder's, and what it is set against; amounts in cores, bytes or devices */
	const char *setting; /* beside a deserved share: when it is that much, or NULL for now */
};

/* Of all that may be evicted, why this victim. */
enum preference {
	PREFERS_NOTHING, /* there was no choice */
	PREFERS_LOWEST_PRIORITY,
	PREFERS_NEWEST,
	PREFERS_FEWEST_PODS,
	PREFERS_SPARING_BUDGETS,
	PREFERS_BORROWERS,
	PREFERS_LARGEST_SHARE,
	PREFERS_FIRST_NODE, /* the first that the system tries, on which eviction makes room */
	PREFERS_BEST_NODE,  /* the same, of nodes that are tried by their score */
	PREFERS_SPARE_PODS,
};

#endif
