#ifndef RULES_KUEUE_SHORTAGES_H
#define RULES_KUEUE_SHORTAGES_H

/* The amounts behind a Workload's fit or misfit, and who holds the quota that it lacks. */

#include "rules/kueue/admission.h"
#include "rules/model/refusal.h"

/* What a Workload claims of one flavor and resource. */
struct quota_row {
	const struct quota_cell *cell;
	struct shortage shortage;
	bool is_short;
};
typedef LIST(struct quota_row) quota_row_list;

/* With `is_held`, the claims are charged already: they are free to it, and none is short. */
quota_row_list quota_rows(struct arena *arena, claim_list claims, bool is_held);
/* For an assignment that has a short cell. */
struct shortage assignment_shortage(const struct assignment *assignment);
/* Whether it would fit in its queue's own quota, were that not lent to the cohort. */
bool own_quota_is_lent(const struct assignment *assignment);
const struct tally *holders_of_cell(struct world *world, const struct quota_cell *cell);

/* Quota that looks free in a cohort, and that a queue cannot borrow for want of the flavor. */
struct unlisted_flavor {
	struct lender lender;
	const char *resource;
	double idle;
	bool is_enough;
};
typedef LIST(struct unlisted_flavor) unlisted_flavor_list;
unlisted_flavor_list unlisted_flavors(struct world *world,
                                      const struct workload_state *workload_state);
/* What it asks of the resource beyond what its queue could borrow in the flavor. */
quantity lacking_in_flavor(struct world *world, const struct workload_state *workload_state,
                           const char *flavor, const char *resource);

#endif
