#ifndef RULES_VOLCANO_OUTAGES_H
#define RULES_VOLCANO_OUTAGES_H

/* What keeps one Volcano scheduler from serving any job. Its session must be open. */

#include "rules/model/refusal.h"
#include "rules/volcano/session.h"

struct outage {
	struct refusal refusal;
	enum {
		NO_OUTAGE,
		OUTAGE_FATAL_SETTING,
		OUTAGE_STOP, /* a failed tree check or a crash; see the session's stop */
		OUTAGE_NOT_RUNNING,
		OUTAGE_NO_NODES, /* its --node-selector leaves it none */
		OUTAGE_NO_ACTION,
	} reason;
	const char *action; /* the one that is missing */
	bool may_predate;   /* the scheduler may have started before the fatal setting was made */
};

/* Each has no reason if there is none. */
struct outage process_outage(const struct volcano_scheduler *scheduler,
                             const struct job_state *job_state, enum stage stage);
struct outage scope_outage(const struct volcano_scheduler *scheduler,
                           const struct job_state *job_state);
/* Any of them, whether or not a job is waiting. */
struct outage any_outage(const struct volcano_scheduler *scheduler,
                         const struct job_state *job_state);

struct outage stop_outage(const struct volcano_scheduler *scheduler,
                          const struct job_state *job_state, enum stage stage);
struct outage action_outage(const struct job_state *job_state, const char *action);

#endif
