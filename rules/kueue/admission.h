#ifndef RULES_KUEUE_ADMISSION_H
#define RULES_KUEUE_ADMISSION_H

/* Kueue's scheduler: which Workloads it admits, and where each of the others stands. */

#include "rules/kueue/placement.h"

#define KUEUE_NAME "Kueue"

/* In the order that Kueue checks. */
enum standing {
	STANDING_UNREAD, /* its queues were not read */
	KIND_NOT_INTEGRATED,
	NAMESPACE_NOT_MANAGED,
	WORKLOAD_PRIORITY_MISSING,
	KUEUE_IS_DOWN,
	WORKLOAD_CANNOT_START,
	WORKLOAD_DEACTIVATED,
	WORKLOAD_GATED,
	WORKLOAD_BACKING_OFF,
	LOCAL_QUEUE_MISSING,
	LOCAL_QUEUE_STOPPED,
	CLUSTER_QUEUE_MISSING,
	CLUSTER_QUEUE_INACTIVE,
	NAMESPACE_NOT_SELECTED,
	BEHIND_ANOTHER,
	BREAKS_LIMIT_RANGE,
	DOES_NOT_FIT,
	FINDS_NO_DOMAIN,
	BEHIND_LENDER, /* whose stuck head keeps the quota that it would borrow */
	BEHIND_UNREADY_WORKLOAD,
	AWAITS_CHECK, /* from here on it holds quota */
	ADMITTED,
	FINISHED,
};

/* A Workload: a real one, or the one that Kueue would make for a job. */
struct workload_state {
	struct job_state *job_state;
	const struct workload *workload; /* NULL if it does not exist yet */
	const char *queue_name;
	const struct local_queue *local_queue;
	struct quota_node *queue;
	pod_set_list pod_sets;
	int64_t priority, since;
	int64_t reserved_at;
	bool is_being_evicted; /* and slow to go; it keeps its quota until then */
	enum kind class_kind;  /* of the priority class, if it names one */
	const char *class_name;
	enum standing standing;
	struct assignment assignment; /* of the latest try */
	layout asks;                  /* likewise */
	claim_list held;
	spot_list spots;
	const struct workload_state *ahead;
	const struct limit_breach *breach;
	const char *check; /* the admission check that it awaits */
};
typedef LIST(struct workload_state *) workload_state_list;

/* Why a ClusterQueue admits nothing. */
struct inactivity {
	enum {
		QUEUE_IS_ACTIVE,
		QUEUE_TERMINATING,
		QUEUE_STOPPED,
		QUEUE_FLAVOR_MISSING,
		QUEUE_TOPOLOGY_MISSING,
		QUEUE_CHECK_MISSING,
		QUEUE_CHECK_INACTIVE,
		QUEUE_IN_COHORT_CYCLE,
		QUEUE_REPORTED_INACTIVE,
	} reason;
	const char *name; /* of the flavor, topology, check or cohort; or Kueue's own message */
};

/* Sets world->kueue, and each job's workload_state. */
void kueue_open(struct world *world);
void kueue_cycle(struct world *world);
struct inactivity cluster_queue_inactivity(const struct world *world,
                                           const struct quota_node *queue);
/* What keeps a waiting Workload out of its queue's line; ADMITTED if nothing does. */
enum standing standing_before_the_line(struct world *world,
                                       const struct workload_state *workload_state);
/* Whether it lets Kueue start it with fewer pods. */
bool may_be_admitted_in_part(const struct workload_state *workload_state);
/* True also for work that Kueue does not manage. */
bool kueue_admits(const struct job_state *job_state);
/* Whether the pod waits at a scheduling gate that no modelled system lifts. */
bool task_is_gated(const struct task *task);
/* Whether Kueue admits no others until this one has been admitted, or has started. */
bool kueue_waits_for(const struct world *world, const struct job_state *job_state);
/* Its quota and its places. A sign of -1 gives them back, and leaves them listed. */
void charge_holding(const struct workload_state *workload_state, int sign);
void kueue_release(struct job_state *job_state);
/* Releases a job that has been evicted, and puts it back in line unless it has ended. */
void kueue_requeue(struct job_state *job_state);

static inline const struct workload *workload_of(const struct job_state *job_state)
{
	return job_state->workload_state ? job_state->workload_state->workload : NULL;
}

#endif
