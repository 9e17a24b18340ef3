#ifndef RULES_OPERATOR_STEPS_H
#define RULES_OPERATOR_STEPS_H

/* Roles that wait for others of their job to be ready, or to end. */

#include "rules/model/refusal.h"

/* The role that keeps this one's pods from being created, or NULL. */
const struct role *awaited_role(const struct job_state *job_state, const struct role *role);
/*
 * Ends the placed pods that a later role waits for. Those that really run are left, unless time is
 * taken to have passed.
 */
void end_preludes(struct world *world, struct job_state *job_state, bool time_has_passed);

struct step_wait {
	struct refusal refusal;
	const struct role *role, *awaited; /* NULL if nothing waits for pods that run */
	const struct task *task;           /* one of those pods */
	bool awaits_end;
	const struct event *failed_probe; /* or NULL */
};

struct step_wait find_step_wait(struct world *world, const struct job_state *job_state);

#endif
