#ifndef RULES_NODES_REFUSALS_H
#define RULES_NODES_REFUSALS_H

/* Why pods find no nodes, whichever scheduler places them. */

#include "rules/nodes/claim_refusals.h"
#include "rules/nodes/node_counts.h"

struct node_refusal {
	struct refusal refusal;    /* its shortage is summed over the nodes that match */
	struct misfit misfit;      /* no reason if the pods fit */
	struct node_query query;   /* for the pod that does not */
	struct claim_blame claims; /* no reason unless its devices or volumes decide */
	/* Where no node matches: */
	struct filter_count closest; /* the filter that the nodes which come closest fail, if any */
	bool is_out_of_scope;        /* some node would do, and the scheduler does not look at it */
	/* Where they match and lack room: */
	double each, most_free; /* of the resource: what one pod needs, and the best node has */
	bool may_take_turns;    /* some of its pods fit, and may not need the others */
};

struct node_refusal node_refusal(struct world *world, const struct node_policy *policy,
                                 const struct job_state *job_state, task_list pending);
struct refusal missing_object_refusal(const struct job_state *job_state,
                                      struct missing_object missing);

#endif
