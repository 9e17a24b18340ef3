#ifndef RULES_OPERATOR_REFUSALS_H
#define RULES_OPERATOR_REFUSALS_H

/* Why a job's controller, or the API server on its behalf, creates no more. */

#include "rules/model/refusal.h"
#include "rules/operator/reconcile.h"

/* For a job with a hold. It means nothing for one that another system explains, or that is a gap.
 */
struct refusal hold_refusal(struct world *world, const struct job_state *job_state);
/* False unless the job is new, and the cluster is known not to serve its API. */
bool find_unserved_api(const struct world *world, const struct job_state *job_state,
                       struct refusal *refusal);
/* The operator lacks its gang flag, so the job is held in a queue that it did not name. */
struct refusal gang_flag_refusal(struct world *world, const struct job_state *job_state);
/* Whether it belongs to an earlier job of the same name. */
bool namesake_is_inherited(const struct job_state *job_state, const struct object *namesake);

#endif
