#ifndef RULES_VOLCANO_LINT_WEBHOOK_SWITCHES_H
#define RULES_VOLCANO_LINT_WEBHOOK_SWITCHES_H

/* How the rules of Volcano's webhooks differ between releases. */

#include "rules/review/rule.h"
#include "rules/volcano/config.h"
#include "rules/volcano/switches.h"

enum volcano_webhook_switch {
	/* Jobs */
	CHECKS_TASK_MINIMUM_SIGN,
	MPI_PLUGIN_NEEDS_WORKER,
	NUMA_NEEDS_GUARANTEED_POD,
	ZERO_MIN_PARTITIONS_COUNTS,
	JOB_NEEDS_LEAF_QUEUE,

	/* Queues */
	CAPABILITY_COVERS_EVERY_SHARE,
	DESERVED_COVERS_GUARANTEE_IF_SET,
	DESERVED_ALWAYS_COVERS_GUARANTEE,
	COMPARES_LISTED_NAMES,
	CHECKS_QUEUE_QUANTITIES,
	CHECKS_PARENT,
	BUSY_PARENT_MAY_HAVE_CHILDREN,
	PARENT_CAPABILITY_COVERS_CHILD,
	CAPABILITY_STANDS_IN_FOR_SHARES,
	CHECKS_SHARE_SUMS,
	ANCESTORS_LIMIT_CAPABILITY,
	LIMITS_QUEUE_DEPTH,
	PROTECTS_ROOT,
	PATHS_COMPARE_BY_LEVEL,
};

bool volcano_webhook_has(const struct review *review, enum volcano_webhook_switch which);
/* A switch of the scheduler, in the release under review. */
bool volcano_scheduler_has(const struct review *review, enum volcano_switch which);
/* "v1.15.1" */
const char *volcano_release_text(const struct review *review);

extern const struct released_name job_plugins[], policy_events[], policy_actions[];

/* The table's names in the release under review, space-separated. */
const char *volcano_choices(const struct review *review, const struct released_name *table);
/* For a name that the release lacks: hints at the releases that have it, or else the spelling. */
void hint_volcano_name(struct review *review, const struct released_name *table, const char *name);

#endif
