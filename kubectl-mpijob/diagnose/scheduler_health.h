#ifndef DIAGNOSE_SCHEDULER_HEALTH_H
#define DIAGNOSE_SCHEDULER_HEALTH_H

/* What has stopped a scheduler for all its jobs, whether or not any is waiting for it. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

struct scheduler_health {
	cause_list causes;
	gap_list unmodelled; /* what would tell whether one more is stopped */
};

/* Of the examined Volcano scheduler, whose session is open; NULL if it works. */
struct cause *add_scheduler_fault(struct findings *findings);
struct scheduler_health check_scheduler_health(const struct question *question);

#endif
