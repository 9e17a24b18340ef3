#ifndef RULES_OPERATOR_QUOTA_SHORTAGE_H
#define RULES_OPERATOR_QUOTA_SHORTAGE_H

/* What a whole job needs of the ResourceQuota that refuses its next pod, and who has the rest. */

#include "rules/model/refusal.h"
#include "rules/operator/reconcile.h"

/* Both are for HOLD_QUOTA. */
struct shortage quota_shortage(struct world *world, const struct job_state *job_state);
const struct tally *holders_of_quota(struct world *world, const struct job_state *job_state);

#endif
