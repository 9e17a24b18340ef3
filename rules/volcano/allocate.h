#ifndef RULES_VOLCANO_ALLOCATE_H
#define RULES_VOLCANO_ALLOCATE_H

/* The allocate and backfill actions for one group: the queue's tests, then the nodes. */

#include "rules/nodes/filters.h"
#include "rules/volcano/session.h"

/*
 * The Overused and Allocatable tests on these pods, in order. The result is the first test that
 * fails; else the last that was made, which has no rows if no plugin makes any.
 */
struct limit_test allocatable_test(struct session *session, struct arena *arena,
                                   const struct gang *gang, task_list tasks);
/* The same tests, with no figures: Overused, and Allocatable for one more pod. */
bool queue_is_overused(const struct session *session, const struct gang *gang);
bool queue_takes(struct session *session, const struct gang *gang, const struct task *task);
/* It is closed, or the whole scheduler has stopped. */
bool queue_is_shut(const struct session *session, const struct gang *gang);
/* A pod that no configured action would place, or NULL. */
const struct task *task_without_action(struct volcano_scheduler *scheduler, task_list tasks);
/* Binds and charges all of the pods, or else as many as it can if fewer may do. Returns those. */
task_list allocate_pods(struct session *session, struct gang *gang,
                        const struct node_policy *policy, task_list pending,
                        bool may_do_with_fewer);
void deallocate_pods(struct session *session, const struct gang *gang, task_list placed);
/* Places what it can of the group. True if it placed anything. */
bool allocate_gang(struct session *session, struct gang *gang);

#endif
