#ifndef RULES_LAUNCH_FAILURE_WANTED_LOGS_H
#define RULES_LAUNCH_FAILURE_WANTED_LOGS_H

/* Which logs of a job are worth reading. */

#include "rules/model/world.h"

enum { MOST_PODS_READ = 8 };

struct wanted_log {
	struct pod_log about;
	bool asks_for_previous; /* the container has been restarted since, or is about to be */
	bool has_failed;
};
typedef LIST(struct wanted_log) wanted_log_list;

/*
 * The leader's, and those of the pods that ended first or badly. None unless the job has failed,
 * restarts, or has all its pods up.
 */
wanted_log_list first_logs_wanted(struct world *world, const struct job_state *job_state);
/* Once those are in the snapshot: the worker whose sshd or retries may tell more. */
wanted_log_list further_logs_wanted(struct world *world, const struct job_state *job_state);

#endif
