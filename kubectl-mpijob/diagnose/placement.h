#ifndef DIAGNOSE_PLACEMENT_H
#define DIAGNOSE_PLACEMENT_H

/* Puts into words why pods find no nodes, whichever scheduler places them. */

#include "kubectl-mpijob/diagnose/inquiry.h"
#include "rules/nodes/misfit.h"

void examine_placement(struct inquiry *inquiry, const struct node_policy *policy,
                       task_list pending);
/* Where the pods are, or would go. */
void note_placement(struct inquiry *inquiry, task_list tasks);
/* Lists what could keep the pods off the nodes and is not modelled. */
void doubt_placement(struct inquiry *inquiry);
void lack_claim(struct inquiry *inquiry, const char *noun, const char *name);

#endif
