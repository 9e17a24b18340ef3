#ifndef RULES_VOLCANO_ORDER_H
#define RULES_VOLCANO_ORDER_H

/* The order in which Volcano takes queues, and the groups within each. */

#include "rules/volcano/session.h"

struct lineup {
	struct session *session;
	LIST(struct queue_line) lines;
};

struct lineup lineup_of(struct session *session, bool (*takes_part)(const struct gang *gang));
/* The best group of the best queue, by the shares as they now stand; NULL at the end. */
struct gang *lineup_next(struct lineup *lineup);
int64_t gang_priority(const struct volcano_scheduler *scheduler, const struct gang *gang);

#endif
