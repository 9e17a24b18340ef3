#ifndef RULES_VOLCANO_ENQUEUE_H
#define RULES_VOLCANO_ENQUEUE_H

/* The vote on whether a Pending group may become Inqueue. */

#include "rules/volcano/session.h"

struct ballot {
	enum { PERMITS, REFUSES_STOPPED, REFUSES_CLOSED, REFUSES_AT_LIMIT } choice;
	struct limit_test test;
};

/* The ballots of the tier that decided; those after a refusal show what else would refuse. */
struct vote {
	LIST(struct ballot) ballots;
	bool passed;
};

/* Holds the vote, and reserves what the plugins reserve. It lasts as long as the session. */
const struct vote *enqueue_vote(struct session *session, const struct gang *gang);
/* A copy that outlives the session, and so has no accounts. */
const struct vote *vote_kept(struct arena *arena, const struct vote *vote);
/* Halts the session if the resourcequota plugin would panic over this group. */
void check_quota_crash(struct session *session, const struct gang *gang);
bool queue_blocks_as_closed(const struct volcano_rules *rules, const struct queue *queue);
/* When the sla plugin starts to permit the group, or 0. */
int64_t sla_deadline(const struct volcano_scheduler *scheduler, const struct gang *gang);

#endif
