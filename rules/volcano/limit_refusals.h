#ifndef RULES_VOLCANO_LIMIT_REFUSALS_H
#define RULES_VOLCANO_LIMIT_REFUSALS_H

/* A failed test of enqueue or allocate, as a refusal: whose limit it is, and who has used it. */

#include "rules/model/refusal.h"
#include "rules/volcano/session.h"

struct limit_refusal {
	struct refusal refusal;
	const struct limit_test *test;
	const struct test_row *row;    /* the one that its shortage is of */
	const struct account *account; /* of the queue to name, or NULL */
	bool is_guess;                 /* it rests on a configuration that was not read */
	bool exceeds_capability;       /* so no share could be enough, even if that is what it lacks */
	double in_cluster;             /* how much of the resource the scheduler's nodes have */
	/* Of a capability that the queue does not set itself: */
	struct limit_origin {
		bool is_known;
		const struct queue *ancestor; /* that has `whole`; NULL for the cluster */
		double whole, guaranteed;     /* the latter to other queues */
	} origin;
};

/* Whether the test's limit is a deserved share. */
bool tests_share(const struct limit_test *test, enum stage stage);
struct limit_refusal limit_refusal(struct volcano_scheduler *scheduler,
                                   const struct job_state *job_state, enum stage stage,
                                   const struct limit_test *test);

#endif
