#include "kubectl-mpijob/cluster/intake.h"

const struct object *intake_add(struct intake *intake, const struct node *node,
                                struct arena *scratch)
{
	return snapshot_add(intake->snapshot, node, scratch);
}
