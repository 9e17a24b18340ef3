#ifndef RULES_KUEUE_CANDIDATES_H
#define RULES_KUEUE_CANDIDATES_H

/* The Workloads that a queue's policies let it evict, in the order that Kueue tries them. */

#include "rules/kueue/need.h"
#include "rules/model/eviction.h"

#define WITHIN_QUEUE_RULE "withinClusterQueue"
#define RECLAIM_RULE "reclaimWithinCohort"
#define BORROW_RULE "borrowWithinCohort"
#define FAIR_SHARING_RULE "fair sharing"

struct candidate {
	struct workload_state *holder;
	enum kinship {
		OWES_QUOTA, /* it borrows what the asker's side of the tree has a right to */
		BORROWS_TOO,
		IN_SAME_QUEUE,
	} kinship;
	bool yields_to_borrower; /* by borrowWithinCohort */
	bool is_removed;         /* during a search */
	bool may_differ;
	const char *rule;
	struct grounds grounds; /* if they are a matter of shares */
};
typedef LIST(struct candidate *) candidate_list;

/* Lists a Workload that holds quota, until the next cycle. */
void add_holder(struct world *world, struct workload_state *holder);
/* The queue's; some may since have been evicted. */
workload_state_list holders_in(const struct world *world, const struct quota_node *queue);
bool holds_what_is_short(const struct need *need, const struct workload_state *holder);
/* By the asker's withinClusterQueue or reclaimWithinCohort. */
bool policy_allows(const struct workload_state *asker, const struct workload_state *holder);
/* The queue, or the cohort above it, that shields its Workloads by not borrowing; or NULL. */
const struct quota_node *shielded_by(const struct need *need, const struct quota_node *queue);
/* Whether the asker's side of the tree could hold all that it wants, without that queue's side. */
bool is_owed_by(const struct need *need, const struct quota_node *queue);
bool yields_to_borrower(const struct workload_state *asker, const struct workload_state *holder);

candidate_list find_candidates(struct arena *arena, const struct need *need);
int candidate_compare(const struct candidate *a, const struct candidate *b);
void set_removed(struct candidate *candidate, bool is_removed);
/* Puts back each of the removed, the latest first, without which the need is still met. */
void spare_the_needless(const struct need *need, candidate_list removed, bool may_borrow);

#endif
