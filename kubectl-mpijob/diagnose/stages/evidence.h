#ifndef DIAGNOSE_STAGES_EVIDENCE_H
#define DIAGNOSE_STAGES_EVIDENCE_H

/* What the cluster itself says of a job: shown beside the arithmetic, and used where there is none.
 */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* The newest event on the work or its children with one of the space-separated reasons, or NULL. */
const struct event *latest_event(struct findings *findings, const char *reasons,
                                 const char *containing);
/* The most telling PodScheduled message of its unbound pods, or NULL. */
const char *scheduler_message(const struct findings *findings);
/* Why Kueue says that it has reserved no quota, or NULL. */
const char *workload_message(const struct findings *findings);
void gather_evidence(struct findings *findings);

/* Each adds the cause that the reports name, if they name one. */
void report_admission(struct findings *findings);
void report_enqueue(struct findings *findings, const struct gang *gang);
void report_placement(struct findings *findings);

#endif
