#ifndef RULES_VOLCANO_LINT_CHECKS_H
#define RULES_VOLCANO_LINT_CHECKS_H

/* The parts of check_volcano, a file each. */

#include "core/objects/volcano_objects.h"
#include "rules/review/examples.h"
#include "rules/review/rule.h"

#define GROUP_IN(queue, amounts) \
	"---\n" EXAMPLE_POD_GROUP "  queue: " queue "\n  minResources: " amounts "\n"

extern rule_set vcjob_rules, lifecycle_rules, dependency_rules, queue_rules, queue_tree_rules,
	queue_effect_rules, queue_fit_rules, capability_rules, config_rules;

/* Volcano Jobs */
void check_vcjob(struct review *review);
void check_lifecycle(struct review *review);
void check_dependencies(struct review *review);
void check_task_minimums(struct review *review);
/* The networkTopology member of a Job, a PodGroup or a part of one. */
void check_network_topology(struct review *review, const struct node *owner);

/* Queues */
void check_queue(struct review *review);
void check_queue_tree(struct review *review);
void check_queue_effects(struct review *review);

/* A job or a PodGroup against the queue that it goes to. */
void check_job_queue(struct review *review);
void check_pod_group(struct review *review);
void check_job_capability(struct review *review);
void check_group_capability(struct review *review);

void check_scheduler_config(struct review *review);
void check_scheduler_flags(struct review *review);

/*
 * The first amount of `inner` that `outer` does not cover, as the queue webhook compares them:
 * names that Volcano does not count are skipped, and a scalar that `outer` lacks is never covered.
 */
const struct amount *first_uncovered(const struct review *review, resources outer, resources inner);
/* Whether Volcano counts the resource at all. */
bool volcano_counts(const struct review *review, const char *resource);
/* The entry of the queue's map at `path`, or the nearest node to it that exists. */
const struct node *queue_amount_node(const struct review *review, const char *path,
                                     const char *resource);

#endif
