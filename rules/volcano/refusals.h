#ifndef RULES_VOLCANO_REFUSALS_H
#define RULES_VOLCANO_REFUSALS_H

/* What Volcano refuses one job, other than over a limit or the nodes. */

#include "rules/model/refusal.h"
#include "rules/volcano/usage.h"

/* What one scheduler refuses is not final while another that runs may place the same pods. */
void allow_for_stand_in(const struct volcano_scheduler *scheduler, struct refusal *refusal);

struct refusal queue_missing(const struct job_state *job_state, const char *name);
/* The scheduler is NULL where a webhook refuses the job. */
struct refusal queue_closed(const struct volcano_scheduler *scheduler,
                            const struct job_state *job_state, const struct queue *queue);
/* Its pods have no role, and rule out each other's nodes. */
struct refusal failures_shared(const struct job_state *job_state);

/* Why pods that name Volcano have no group. */
struct ungrouped {
	struct refusal refusal;
	enum { IS_GROUPED, GROUPER_IS_DOWN, GROUPER_IGNORES_NAME, GROUP_IS_MISSING } reason;
	const struct task *task;
};
struct ungrouped find_ungrouped(const struct world *world, const struct job_state *job_state);

#endif
