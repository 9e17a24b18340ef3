#ifndef RULES_NODES_MISFIT_H
#define RULES_NODES_MISFIT_H

/* Why a set of pods cannot be placed, and whether that is proven. */

#include "rules/nodes/packing.h"

struct misfit {
	enum { MISFIT_NONE, MISFIT_NO_MATCH, MISFIT_TOO_SMALL, MISFIT_FULL } reason;
	bool proven;  /* otherwise no packing was found, though one may exist */
	bool jointly; /* each kind of pod fits alone, but not all of them together */
	const struct task *task;
	const node_state_list *node_states; /* those that match it */
	size_t wanted, fitting;             /* pods like it */
	size_t nodes_with_room;
	int dimension;                  /* the one that is short, or NO_DIMENSION */
	double needed, free, most_free; /* of it: by the pods, on those nodes, and on the best one */
	struct blocker blocker;         /* a rule between pods that costs room */
};

/* Whether where such a pod may go depends on where other pods are. */
bool ties_pods_together(const struct pod_spec *spec);
/* `pending` must be placed now; `whole` adds the pods that run, for the test on empty nodes. */
struct misfit find_misfit(struct world *world, const struct node_policy *policy, task_list pending,
                          task_list whole);

#endif
