#ifndef RULES_VOLCANO_IDLE_FIT_H
#define RULES_VOLCANO_IDLE_FIT_H

/* Whether a queue would ever take a gang: a cycle's own tests, with nothing else in the cluster. */

#include "rules/volcano/session.h"

struct idle_gang {
	struct version release;
	/* The gang's queue first. A parent that is not among them counts as root. */
	LIST(const struct queue *) queues;
	resources min_resources;
	LIST(struct idle_pods {
		const struct pod_spec *spec; /* as the API server stores it */
		int64_t count;
	}) pods;
	int64_t size; /* how many of them must start together */
};

struct idle_misfit {
	const char *queue; /* whose test fails; NULL if the gang fits */
	struct test_row row;
	bool at_enqueue;           /* so the row is of min_resources, and not of the pods */
	bool fits_a_small_cluster; /* one with room for this gang and no more */
};

/* On a cluster of any size. A tree that stops the scheduler, or a closed queue, is no misfit. */
struct idle_misfit idle_misfit(const struct scheduler_config *config, const struct idle_gang *gang);

#endif
