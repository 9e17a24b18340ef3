#ifndef RULES_OPERATOR_REPORTS_H
#define RULES_OPERATOR_REPORTS_H

/* Refusals by a webhook, a policy or RBAC, which show only in the controller's events. */

#include "rules/model/reports.h"

struct creation_report {
	struct refusal refusal;
	enum { NOTHING_REPORTED, REPORTS_REFUSAL, REPORTS_FORBIDDEN, REPORTS_NAME_TAKEN } reason;
};

/* Nothing for an event that is old, or about something that the models recompute. */
struct creation_report creation_report(struct world *world, const struct job_state *job_state);
/* What the controller says of a job whose runtime was not read, and that it made nothing of. */
bool find_reported_unbuilt(struct world *world, const struct job_state *job_state,
                           struct refusal *refusal);

#endif
