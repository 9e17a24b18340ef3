#ifndef RULES_KUEUE_ADMISSION_H
#define RULES_KUEUE_ADMISSION_H

/* Kueue's scheduler: which Workloads it admits, and where each of the others stands. */

#include "rules/kueue/installation.h"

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
	enum kind class_kind; /* of the priority class, if it names one */
	const char *class_name;
	enum standing standing;
	struct assignment assignment; /* of the latest try */
	claim_list held;
	const struct workload_state *ahead;
	const struct limit_breach *breach;
	const char *check; /* the admission check that it awaits */
};

/* Why a ClusterQueue admits nothing. */
struct inactivity {
	enum {
		QUEUE_IS_ACTIVE,
		QUEUE_TERMINATING,
		QUEUE_STOPPED,
		QUEUE_FLAVOR_MISSING,
		QUEUE_CHECK_MISSING,
		QUEUE_CHECK_INACTIVE,
		QUEUE_IN_COHORT_CYCLE,
		QUEUE_REPORTED_INACTIVE,
	} reason;
	const char *name; /* of the flavor, check or cohort; or Kueue's own message */
};

/* Sets world->kueue, and each job's workload_state. */
void kueue_open(struct world *world);
void kueue_cycle(struct world *world);
struct inactivity cluster_queue_inactivity(const struct world *world,
                                           const struct quota_node *queue);
/* True also for work that Kueue does not manage. */
bool kueue_admits(const struct job_state *job_state);
/* Whether the pod waits at a scheduling gate that no modelled system lifts. */
bool task_is_gated(const struct task *task);
/* Whether Kueue admits no others until this one has been admitted, or has started. */
bool kueue_waits_for(const struct world *world, const struct job_state *job_state);
void kueue_release(struct job_state *job_state);
/* For a job that it manages: adds the flavors' labels and tolerations, and a required topology. */
void kueue_amend_pod(struct world *world, const struct job_state *job_state,
                     const struct role *role, label_set labels, struct pod_spec *spec);

#endif
