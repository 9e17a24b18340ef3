#ifndef DIAGNOSE_STAGES_KUEUE_TOPOLOGY_H
#define DIAGNOSE_STAGES_KUEUE_TOPOLOGY_H

/* Puts into words where Kueue places a Workload's pods, or why it cannot. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/kueue/admission.h"

/* NULL if they find places at that vacancy. */
struct cause *add_placement_cause(struct findings *findings,
                                  const struct workload_state *workload_state,
                                  enum vacancy vacancy);
/* For `explain`. */
void record_placement(struct findings *findings, const struct workload_state *workload_state);

#endif
