#ifndef RULES_OPERATOR_LINT_CHECKS_H
#define RULES_OPERATOR_LINT_CHECKS_H

/* The parts of check_operator, a file each. */

#include "rules/review/examples.h"
#include "rules/review/rule.h"

extern rule_set replica_rules, run_policy_rules, name_rules, overridden_rules, gang_rules,
	queue_choice_rules, gang_flag_rules, min_resources_rules, namespace_quota_rules, port_rules,
	step_rules, step_job_rules, trainer_webhook_rules, runtime_effect_rules;

/* For the jobs of mpi-operator and training-operator. */
void check_replica_specs(struct review *review);
void check_added_port(struct review *review, const struct role *role, const struct node *pod);
void check_run_policy(struct review *review);
void check_overridden_fields(struct review *review);
void check_gang(struct review *review);
void check_min_resources(struct review *review);

/* For a Volcano Job too. */
void check_job_name(struct review *review);
void check_job_fits_quotas(struct review *review);
void check_queue_choice(struct review *review);

/* For a job of steps. These two report under the caller's rule; the first returns the step. */
const struct node *check_step_name(struct review *review, const struct rule *rule,
                                   const struct node *name);
void check_manager_name(struct review *review, const struct rule *rule, const struct node *name);
void check_scheduler_spellings(struct review *review);
void check_steps(struct review *review);
void check_step_job(struct review *review, const struct node *step);

/* For a runtime, for a job that names one, and for the tree that the two make. */
void check_runtime(struct review *review);
void check_unbuilt_job(struct review *review);
void check_built_job(struct review *review);
void check_runtime_effect(struct review *review);

/* For the objects around the jobs. */
void check_resource_quota(struct review *review);
void check_gang_flag(struct review *review);

#endif
