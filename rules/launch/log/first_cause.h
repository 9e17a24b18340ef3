#ifndef RULES_LAUNCH_LOG_FIRST_CAUSE_H
#define RULES_LAUNCH_LOG_FIRST_CAUSE_H

/* Tells the fault that began a failure from those that followed, and from those that passed. */

#include "core/objects/pod_log.h"
#include "rules/launch/log/course.h"

/* Fills the log's outcome and all after it. `has_failed` is what the container's status says. */
void conclude_course(struct arena *arena, const struct course *course, bool has_failed,
                     struct pod_log *log);

/* The logs of one job together. */
struct run_summary {
	enum log_outcome outcome;
	const struct pod_log *root;        /* with the first fault or error; NULL if there is none */
	const struct pod_log *witness;     /* another, whose fault that one explains; or NULL */
	const struct signature *signature; /* the root's; NULL if it is not recognised */
};

typedef LIST(const struct pod_log *) log_list;
struct run_summary summarise_run(log_list logs);

#endif
