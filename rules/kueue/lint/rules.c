#include "rules/kueue/lint/rules.h"

#include "rules/kueue/lint/checks.h"

const struct rule *const *const kueue_rule_sets[] = {
	kueue_label_rules, topology_request_rules, cluster_queue_rules,
	kueue_link_rules,  admission_rules,        NULL,
};

static void check_job(struct review *review)
{
	const struct node *queue_name = check_kueue_labels(review);
	if (!queue_name)
		return;
	check_topology_requests(review);
	check_admission(review, queue_name);
}

void check_kueue(struct review *review)
{
	switch (review->object->kind) {
	case KIND_CLUSTER_QUEUE:
	case KIND_COHORT:
		check_cluster_queue(review);
		check_cluster_queue_links(review);
		break;
	case KIND_LOCAL_QUEUE:
		check_local_queue_links(review);
		break;
	case KIND_RESOURCE_FLAVOR:
		check_resource_flavor(review);
		break;
	default:
		if (review->job)
			check_job(review);
		break;
	}
}
