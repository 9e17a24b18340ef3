#include "rules/volcano/lint/rules.h"

#include "core/objects/volcano_objects.h"
#include "rules/review/references.h"
#include "rules/review/roles.h"
#include "rules/volcano/lint/checks.h"

const struct rule *const *const volcano_rule_sets[] = {
	vcjob_rules,        lifecycle_rules, dependency_rules, queue_rules,  queue_tree_rules,
	queue_effect_rules, queue_fit_rules, capability_rules, config_rules, NULL,
};

static void check_group_labels(struct review *review)
{
	const struct node *node = NULL;
	EACH_AT(role, review->job->roles) {
		node = next_role_node(review, role, node);
		check_reference(
			review, node_get(node_find(node, "template.metadata.labels"), COSCHEDULING_GROUP_LABEL),
			KIND_COSCHEDULING_GROUP);
	}
}

static void check_job(struct review *review)
{
	if (review->setting->known->shelves[KIND_COSCHEDULING_GROUP].objects.count)
		check_group_labels(review);
	if (job_project(review->job) == PROJECT_VOLCANO) {
		check_vcjob(review);
		check_lifecycle(review);
		check_dependencies(review);
		check_task_minimums(review);
	}
	if (review->job->type->group != GROUP_NEVER)
		check_job_queue(review);
}

void check_volcano(struct review *review)
{
	switch (review->object->kind) {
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
	case KIND_DEPLOYMENT:
	case KIND_STATEFUL_SET:
		check_scheduler_flags(review);
		break;
	default:
		if (review->job)
			check_job(review);
		break;
	}
}
