#ifndef DIAGNOSE_STOPPAGES_H
#define DIAGNOSE_STOPPAGES_H

/* What has stopped a scheduler for all its jobs, whether or not any is waiting for it. */

#include "kubectl-mpijob/diagnose/inquiry.h"

struct stoppages {
	cause_list causes;
	gap_list doubts; /* what would tell whether one more is stopped */
};

/* Of the examined Volcano scheduler, whose session is open; NULL if it works. */
struct cause *add_stoppage_cause(struct inquiry *inquiry);
struct stoppages find_stoppages(const struct question *question);

#endif
