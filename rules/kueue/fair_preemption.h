#ifndef RULES_KUEUE_FAIR_PREEMPTION_H
#define RULES_KUEUE_FAIR_PREEMPTION_H

/* The search for victims under fair sharing, where the queue that borrows most gives first. */

#include "rules/kueue/candidates.h"
#include "rules/kueue/shares.h"

/* The two sides of the tree that meet above the asker's queue and a holder's. */
struct contest {
	const struct quota_node *their_side;
	struct share ours;   /* with what the asker wants */
	struct share theirs; /* as it stands */
	struct share left;   /* without the holder */
};

struct contest contest_with(const struct need *need, const struct workload_state *holder);
/* Whether the asker reclaims without any test of shares, since it would not borrow. */
bool reclaims_untested(const struct need *need);
/* True if the need is then met. Either way it leaves some of the candidates removed. */
bool remove_by_shares(struct arena *arena, const struct need *need, candidate_list candidates);

#endif
