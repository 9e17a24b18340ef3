#ifndef RULES_VOLCANO_ALLOCATE_H
#define RULES_VOLCANO_ALLOCATE_H

/* The allocate and backfill actions for one group: the queue's tests, then the nodes. */

#include "rules/volcano/session.h"

/*
 * The Overused and Allocatable tests on these pods, in order. The result is the first test that
 * fails; else the last that was made, which has no rows if no plugin makes any.
 */
struct limit_test allocatable_test(struct session *session, struct arena *arena,
                                   const struct gang *gang, task_list tasks);
/* A pod that no configured action would place, or NULL. */
const struct task *task_without_action(struct volcano_scheduler *scheduler, task_list tasks);
/* Places what it can of the group. True if it placed anything. */
bool allocate_gang(struct session *session, struct gang *gang);

#endif
