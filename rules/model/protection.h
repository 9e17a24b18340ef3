#ifndef RULES_MODEL_PROTECTION_H
#define RULES_MODEL_PROTECTION_H

/*
 * What a system tells of eviction that it does not carry out. Like a refusal, each record is worked
 * out only for a job that is asked about, and lasts until the next cycle.
 */

#include "rules/model/grounds.h"

/* Some pods of one holder, and what keeps them from being evicted. */
struct protection {
	const struct job_state *holder;
	struct grounds grounds;
	size_t pods;
};

/* Why a system that evicts does not do so for a job that waits. */
struct futile_eviction {
	const char *by;
	struct grounds barred; /* about the job itself, such as "preemptionPolicy: Never"; or none */
	LIST(struct protection) protections;
	size_t evictable_pods; /* that it may evict, and which would not free enough */
	struct map by_holder;
};

/* Adds the pods to those that the holder has under the same ground. */
void add_protection(struct world *world, struct futile_eviction *futile,
                    struct protection protection);

#define ANY_PRIORITY INT64_MIN

/* A kind of job that could evict a running one. */
struct rival {
	const char *rule;
	enum kind queue_kind;
	string_list queues;     /* it must be in one of them; empty if it may be anywhere */
	int64_t least_priority; /* or ANY_PRIORITY */
	string_list classes;    /* that have such a priority, the lowest first */
	size_t pods;            /* the most that it could take; 0 for the whole job */
};

/* How safe a running job is from one system. */
struct exposure {
	const char *by;
	const char *unread; /* what it would take to tell, or NULL; if set, the rest is not shown */
	/* GROUND_BORROWING or GROUND_BEYOND_DESERVED if it is; their opposites if not; or none. */
	struct grounds borrowing;
	LIST(struct rival) rivals;
	LIST(struct grounds) protections; /* what keeps other jobs from evicting it */
};
typedef LIST(struct exposure) exposure_list;

/* What the cluster reports of an eviction that has happened. */
struct past_eviction {
	const char *by, *rule;
	const struct job_state *beneficiary; /* NULL if it is not named, or is gone */
	int64_t when;                        /* 0 if unknown */
	bool is_inferred; /* the beneficiary is only the one job that fits the facts */
};

/* The work that has a job, Workload, group or pod of that uid, or NULL. */
const struct job_state *job_with_uid(const struct world *world, const char *uid);

#endif
