#ifndef RULES_VOLCANO_PROPORTION_H
#define RULES_VOLCANO_PROPORTION_H

/* The proportion plugin's deserved shares: weighted rounds over the queues that hold a group. */

#include "rules/volcano/queue_sums.h"

/* One queue's part in one round, for showing the working. */
struct share_round {
	int64_t weight_sum;
	struct vector remaining, deserved;
	bool met;
};
typedef LIST(struct share_round) share_rounds;

/* Sets every account's deserved and share. Returns the rounds of `traced`, which may be NULL. */
share_rounds proportion_share_out(struct queue_sums *queue_sums, const struct account *traced);
/* The least weight with which the queue deserves `amount`, or 0 if no weight does. */
int64_t proportion_weight_for(struct queue_sums *queue_sums, struct account *account, int dimension,
                              double amount);

#endif
