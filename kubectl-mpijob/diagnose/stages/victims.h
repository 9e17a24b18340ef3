#ifndef DIAGNOSE_STAGES_VICTIMS_H
#define DIAGNOSE_STAGES_VICTIMS_H

/* Puts into words the evictions that the models carried out, and those that the cluster reports. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Who loses pods so that the job can start now, and whose terminating pods it waits for. */
void name_victims(struct findings *findings);
/* Who would lose pods as well, once its closed gates were open. */
void name_later_victims(struct findings *findings);
/* For a job that was evicted, or that the model evicts. */
void warn_of_eviction(struct findings *findings);

#endif
