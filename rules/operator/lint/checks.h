#ifndef RULES_OPERATOR_LINT_CHECKS_H
#define RULES_OPERATOR_LINT_CHECKS_H

/* The parts of check_operator, a file each. */

#include "rules/review/examples.h"
#include "rules/review/rule.h"

extern rule_set replica_rules, run_policy_rules, name_rules, overridden_rules, gang_rules,
	queue_choice_rules, gang_flag_rules, min_resources_rules, namespace_quota_rules, port_rules;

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

/* For the objects around the jobs. */
void check_resource_quota(struct review *review);
void check_gang_flag(struct review *review);

#endif
