#ifndef DIAGNOSE_STAGES_PLACEMENT_H
#define DIAGNOSE_STAGES_PLACEMENT_H

/* Puts into words why pods find no nodes, whichever scheduler places them. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/nodes/misfit.h"

void examine_placement(struct findings *findings, const struct node_policy *policy,
                       task_list pending);
/* Where the pods are, or would go. */
void note_placement(struct findings *findings, task_list tasks);
/* Lists what could keep the pods off the nodes and is not modelled. */
void note_unmodelled_placement(struct findings *findings);
void lack_claim(struct findings *findings, const char *noun, const char *name);

#endif
