#ifndef RULES_KUEUE_LINT_CHECKS_H
#define RULES_KUEUE_LINT_CHECKS_H

/* The parts of check_kueue, a file each. */

#include "core/objects/kueue_objects.h"
#include "rules/review/examples.h"
#include "rules/review/rule.h"

extern rule_set kueue_label_rules, topology_request_rules, cluster_queue_rules, kueue_link_rules,
	admission_rules;

/* Jobs. The first returns the label that queues the job, or NULL if Kueue leaves it alone. */
const struct node *check_kueue_labels(struct review *review);
void check_topology_requests(struct review *review);
void check_topology_is_offered(struct review *review, const struct cluster_queue *queue);
void check_admission(struct review *review, const struct node *queue_name);

/* Kueue's own kinds, each by itself and then with the objects that it names. */
void check_cluster_queue(struct review *review);
void check_resource_flavor(struct review *review);
void check_cluster_queue_links(struct review *review);
void check_local_queue_links(struct review *review);

#endif
