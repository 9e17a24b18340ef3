#ifndef DIAGNOSE_STAGES_PLACEMENT_H
#define DIAGNOSE_STAGES_PLACEMENT_H

/* Puts into words why pods find no nodes, whichever scheduler places them. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/nodes/refusals.h"

/* Returns whether the nodes have room for the pods, as far as is known. */
bool examine_placement(struct findings *findings, const struct node_policy *policy,
                       task_list pending);
/* Where pods that wait at another gate would go. */
void note_possible_placement(struct findings *findings, const struct node_policy *policy,
                             task_list pending);
/* Where the job's pods are. */
void note_placement(struct findings *findings);
/* Lists what could keep the pods off the nodes and is not modelled. */
void note_unmodelled_placement(struct findings *findings);
/* Lists a refusal over volumes that the scheduler reports, and that no cause so far explains. */
void note_unexplained_volumes(struct findings *findings);
/* `noun` is what mounts it. */
void add_missing_object_cause(struct findings *findings, const struct refusal *refusal,
                              const struct node_filter *filter, const char *noun);

#endif
