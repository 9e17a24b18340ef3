#ifndef RULES_KUEUE_NEED_H
#define RULES_KUEUE_NEED_H

/* What a Workload must find to be admitted in the flavors that it has chosen. */

#include "rules/kueue/admission.h"

struct need {
	struct world *world;
	struct workload_state *asker;
	claim_list wants; /* one for each cell */
	layout asks;
};

/* Without `may_borrow`, it must also stay within its queue's nominal quota. */
bool need_has_quota(const struct need *need, bool may_borrow);
bool need_is_met(const struct need *need, bool may_borrow);
/* Whether the node uses more than its own of something that the need is short of. */
bool borrows_what_is_short(const struct need *need, const struct quota_node *node);

/*
 * A line has many jobs that are much alike. Until something changes, a search that failed for one
 * fails for any that asks no less, and so need not be run.
 */
enum search { SEARCH_FOR_PLACES, SEARCH_FOR_PLACES_WITHOUT_WORKLOADS, SEARCH_FOR_VICTIMS };
bool is_bound_to_fail(const struct need *need, enum search search);
void remember_failure(const struct need *need, enum search search);

#endif
