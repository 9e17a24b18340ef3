#ifndef DIAGNOSE_RESUBMIT_H
#define DIAGNOSE_RESUBMIT_H

/* Supposes that work which runs has to start again. `overlay` is the question's snapshot. */

#include "kubectl-mpijob/diagnose/findings/question.h"

/* The pod waits for a node again, as its replacement would. */
void suppose_pod_replaced(struct question *question, struct snapshot *overlay,
                          const struct pod *pod);
/*
 * A job is submitted anew, and the Workload or the group of any other owner goes back in line.
 * Returns the object to ask about, or NULL for other work.
 */
const struct object *suppose_resubmitted(struct question *question, struct snapshot *overlay,
                                         const struct job_state *job_state);

#endif
