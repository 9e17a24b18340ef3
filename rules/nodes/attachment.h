#ifndef RULES_NODES_ATTACHMENT_H
#define RULES_NODES_ATTACHMENT_H

/*
 * A ReadWriteOnce disk is attached to one node at a time. The schedulers place pods without regard
 * to that, and those on any other node then never start.
 */

#include "rules/nodes/volumes.h"

struct attachment {
	enum {
		ATTACHMENT_IS_SOUND,
		ATTACHMENT_IS_CHANCY, /* it depends on the nodes that the scheduler picks */
		ATTACHMENT_IS_HELD,   /* by other work, on another node */
		ATTACHMENT_IS_SPLIT,  /* the job's own pods are on several nodes, or are two too many */
		ATTACHMENT_MUST_SPLIT,
	} state;
	const struct binding *binding;
	size_t pods;            /* of the job, that mount it */
	const char *nodes[2];   /* where the pods that clash are; NULL before they are placed */
	struct refusal refusal; /* for the last three states */
};

/* The worst among the claims that the job's pods mount. */
struct attachment find_attachment(struct world *world, const struct job_state *job_state);

#endif
