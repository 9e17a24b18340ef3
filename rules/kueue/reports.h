#ifndef RULES_KUEUE_REPORTS_H
#define RULES_KUEUE_REPORTS_H

/* What Kueue writes in a Workload's conditions. */

#include "rules/kueue/admission.h"
#include "rules/model/reports.h"

/* Why Kueue says that it has reserved no quota, or NULL. */
const char *workload_message(const struct job_state *job_state);

struct kueue_report {
	struct refusal refusal;
	const char *meaning; /* ends where the resource goes; NULL if the message names no cause */
};
struct kueue_report kueue_report(struct world *world, const struct workload_state *workload_state);

/* Kueue places a topology request itself, and says so when it cannot. */
enum topology_report { NOT_ABOUT_TOPOLOGY, TOPOLOGY_UNSUPPORTED, TOPOLOGY_NOT_PLACED };
enum topology_report topology_report(const struct job_state *job_state);
/* For WORKLOAD_CANNOT_START: whether the job is a copy that still names another's Workload. */
bool names_old_workload(const struct workload_state *workload_state);

#endif
