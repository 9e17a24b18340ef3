#ifndef DIAGNOSE_STOPPAGES_H
#define DIAGNOSE_STOPPAGES_H

/* What has stopped a scheduler for all its jobs, whether or not any is waiting for it. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

struct stoppages {
	cause_list causes;
	gap_list unmodelled; /* what would tell whether one more is stopped */
};

/* Of the examined Volcano scheduler, whose session is open; NULL if it works. */
struct cause *add_stoppage_cause(struct findings *findings);
struct stoppages find_stoppages(const struct question *question);

#endif
