#ifndef RULES_KUEUE_PLAN_H
#define RULES_KUEUE_PLAN_H

/* How Kueue would admit one Workload now: in which flavors, where, and at whose expense. */

#include "rules/kueue/preemption.h"

struct plan {
	/* ADMITTED if it can be; else DOES_NOT_FIT, FINDS_NO_DOMAIN or BEHIND_LENDER. */
	enum standing standing;
	struct assignment assignment; /* if it cannot be admitted, the one that came closest */
	struct need need;             /* of that assignment */
	eviction_list victims;
	spot_list spots; /* if there are no victims */
	const struct workload_state *lender;
	claim_list reserved; /* what it keeps from borrowers, for as long as it heads its queue */
};

/* The stuck heads of other queues, which come before the Workload in Kueue's cycle. */
typedef LIST(struct reservation {
	const struct workload_state *head;
	claim_list claims;
	bool borrows;
}) reservation_list;

/* Changes nothing. It lasts until the next cycle. */
struct plan make_plan(struct world *world, struct workload_state *workload_state,
                      reservation_list reservations);
/* Whether Kueue looks for victims at all, for that plan. */
bool plan_may_evict(const struct plan *plan);

#endif
