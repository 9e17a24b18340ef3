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

/* A label on the nodes that a selector which matches none was probably meant to name. */
struct near_label {
	const struct label *asked; /* NULL if there is none */
	struct label found;
};
struct near_label find_near_label(const struct world *world, const struct pod_shape *shape);
/* The first node that is out for that reason, or NULL. */
const struct host *host_out_for(const struct world *world, const struct node_policy *policy,
                                const struct pod_shape *shape, enum mismatch reason);

#endif
