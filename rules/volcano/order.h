#ifndef RULES_VOLCANO_ORDER_H
#define RULES_VOLCANO_ORDER_H

/* The order in which Volcano takes queues, the groups within each, and their pods. */

#include "rules/volcano/session.h"

struct lineup {
	struct session *session;
	LIST(struct queue_line) lines;
};

struct lineup lineup_of(struct session *session, bool (*takes_part)(const struct gang *gang));
/* The best group of the best queue, by the shares as they now stand; NULL at the end. */
struct gang *lineup_next(struct lineup *lineup);
/* All the groups of the best queue, in order; none at the end. */
gang_list lineup_next_queue(struct lineup *lineup);

enum { ORDERING_PLUGINS = 4 };

/* What the plugins make of a group. Lower goes first, in the order of the configuration. */
struct rank {
	double keys[ORDERING_PLUGINS];
};
struct rank rank_of(struct session *session, const struct gang *gang);
double dominant_share(const struct session *session, const struct vector *held);

/* Each is negative if `a` is served first. */
int compare_ranks(struct rank a, struct rank b);
int compare_queues(const struct session *session, const struct account *a, const struct account *b);
int compare_tasks(const struct volcano_scheduler *scheduler, const struct task *a,
                  const struct task *b);

int64_t gang_priority(const struct volcano_scheduler *scheduler, const struct gang *gang);

#endif
