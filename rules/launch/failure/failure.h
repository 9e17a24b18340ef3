#ifndef RULES_LAUNCH_FAILURE_FAILURE_H
#define RULES_LAUNCH_FAILURE_FAILURE_H

/* What a job's logs say of its launch, joined with what its objects show. */

#include "rules/launch/log/first_cause.h"
#include "rules/model/refusal.h"

enum launch_state {
	LAUNCH_UNTOLD, /* no log was read, or none shows a fault or a step */
	LAUNCH_TRAINING,
	LAUNCH_TROUBLED, /* a fault that is recent, or may have passed */
	LAUNCH_STUCK,
	LAUNCH_OVER, /* a log that was given shows a run that failed */
};

/* Something about the job's objects that bears on the fault. */
struct circumstance {
	enum circumstance_kind {
		POD_IS_ABSENT, /* `name` */
		POD_IS_PENDING,
		POD_HAS_ENDED,
		POD_IS_UNREADY,
		POD_IS_READY,
		ASKS_NODE_DNS,      /* `role` */
		SERVICE_IS_MISSING, /* `name` */
		HAS_SIDECAR,        /* `name` */
		POLICY_BLOCKS_PORT, /* `name`, and in `number` the port or ANY_PORT */
		POLICY_BLOCKS_DNS,  /* `name` */
		POLICIES_ARE_UNREAD,
		SHARES_NODE_PORTS,
		OPERATOR_HAS_NO_SSH,
		WORKER_RUNS_NO_SSHD,
		KEYS_ARE_MOUNTED,  /* at `name`, and the launcher is user `number`, or UNSET */
		RAN_OUT_OF_MEMORY, /* container `name`, with the limit `amount` or 0 */
		WAS_EVICTED,       /* pod `name`, for `reason` */
		WAS_PREEMPTED,     /* likewise */
		NODE_WAS_LOST,     /* likewise */
		ENDED_FIRST,       /* with the exit code `number` */
		HAS_MEMORY_LIMIT,  /* `amount`, or 0 */
		HAS_DEFAULT_SHM,   /* `role` */
		HAS_SHM_VOLUME,    /* of the size `amount` or 0, at the index `number` */
		HAS_SLOTS,         /* on `number` hosts */
		HAS_GPUS,          /* `number` of them */
		IMAGES_DIFFER,
	} kind;
	const struct pod *pod;
	const struct role *role;
	const char *name, *reason;
	int64_t number;
	quantity amount;
};

struct launch_failure {
	struct refusal refusal; /* meant only if the run has a signature */
	struct run_summary run;
	const struct task *task; /* of the host that the fault names, or NULL */
	LIST(struct circumstance) circumstances;
};

log_list logs_of(struct arena *arena, const struct snapshot *snapshot, const struct object *job);
bool logs_were_given(const struct snapshot *snapshot);
enum launch_state launch_state(const struct world *world, const struct job_state *job_state);
/* Of logs alone. */
enum launch_state state_of_run(struct run_summary run);
struct launch_failure failure_of_run(struct run_summary run);
/* With no log to go by, it still has the ways in which the job's pods have ended. */
struct launch_failure launch_failure(struct world *world, const struct job_state *job_state);
const struct circumstance *find_circumstance(const struct launch_failure *failure,
                                             enum circumstance_kind kind);
bool cause_is_of_network(enum cause_id cause);

#endif
