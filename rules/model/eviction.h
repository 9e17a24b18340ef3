#ifndef RULES_MODEL_EVICTION_H
#define RULES_MODEL_EVICTION_H

/*
 * The one way for a system to take pods from one job for another. The model has no grace period:
 * the room is free at once, and the caller gives it to the beneficiary in the same step.
 */

#include "rules/model/grounds.h"

/* What one victim loses to one job under one rule. Its strings must last as long as the world. */
struct eviction {
	struct job_state *beneficiary;
	enum stage stage;
	const char *by;   /* "Kueue" */
	const char *rule; /* "reclaimWithinCohort" */
	struct grounds grounds;
	enum preference preference;
	bool may_differ; /* the real system chooses by chance, or by what a snapshot does not show */
	const struct object *breaks_budget; /* a PodDisruptionBudget, or NULL */

	/* Filled in as it is recorded. */
	struct job_state *victim;
	size_t pods;
	bool is_whole; /* the job is suspended, and goes back in line */
	int round;
	size_t moment; /* world->changes, when it began */
};

/*
 * Ask before choosing a victim. False for the job itself, for parked work, and for a job that has
 * in this round evicted the beneficiary, directly or through others, so that no two take turns.
 */
bool may_evict(const struct world *world, const struct job_state *beneficiary,
               const struct job_state *victim);
/*
 * Takes a bound pod off its node. If a controller owns it, the task becomes its replacement,
 * pending and in the same group; otherwise it is gone. The system's own sums are for the caller to
 * lower.
 */
void evict_pod(struct world *world, struct task *task, const struct eviction *eviction);
/*
 * Its pods and groups go, and its controller makes them anew once it is admitted again. Work with
 * pods and no known controller ends instead. The quota is for the caller to give back.
 */
void evict_job(struct world *world, struct job_state *victim, const struct eviction *eviction);
/* The same for an eviction that the cluster has begun, and so is no job's doing here. */
void restart_job(struct world *world, struct job_state *victim);

/* Whether the pod is terminating, and has not outstayed its grace period. */
bool task_is_leaving(const struct world *world, const struct task *task);
/* Ends a pod that is leaving, whose room the job is about to get. That is no eviction. */
void await_pod(struct world *world, struct job_state *beneficiary, struct task *task);

/* What the evictions so far add to a replay, counted in pods: each searches the nodes. */
size_t eviction_effort(const struct world *world);

#endif
