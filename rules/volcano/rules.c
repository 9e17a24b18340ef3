#include "rules/volcano/rules.h"

#include "rules/volcano/checks.h"

const struct rule *const *const volcano_rule_sets[] = {
	vcjob_rules,        lifecycle_rules, dependency_rules, queue_rules, queue_tree_rules,
	queue_effect_rules, queue_fit_rules, config_rules,     NULL,
};

void check_volcano(struct review *review)
{
	switch (review->object->kind) {
	case KIND_VOLCANO_JOB:
		check_vcjob(review);
		check_lifecycle(review);
		check_dependencies(review);
		check_job_queue(review);
		break;
	case KIND_MPIJOB:
	case KIND_PYTORCHJOB:
	case KIND_TFJOB:
		check_job_queue(review);
		break;
	case KIND_POD_GROUP:
	case KIND_COSCHEDULING_GROUP:
		check_pod_group(review);
		break;
	case KIND_QUEUE:
		check_queue(review);
		break;
	case KIND_CONFIG_MAP:
		check_scheduler_config(review);
		break;
	default:
		break;
	}
}
