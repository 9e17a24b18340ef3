#ifndef RULES_OPERATOR_SWITCHES_H
#define RULES_OPERATOR_SWITCHES_H

/* How the operators' releases differ in the groups and pods that they create. */

#include "core/base/release.h"
#include "core/jobs/job.h"

enum operator_switch {
	READS_SCHEDULING_POLICY,
	COMPUTES_MIN_RESOURCES,
	LIMITS_FILL_REQUESTS,
	COUNTS_ALL_OF_FIRST_ROLE, /* and minAvailable - 1 of the second, for a partial gang */
	GROUP_LACKS_ANNOTATIONS,
	GROUP_TAKES_ROLE_PRIORITY,
	READS_QUEUE_ANNOTATION,
	REWRITES_GROUP,
	REWRITES_GROUP_QUEUE,
	GANG_FLAG_IS_BOOLEAN,
	ANY_GANG_NAME_IS_VOLCANO,
	ANY_GANG_NAME_IS_COSCHEDULING,
	OVERWRITES_SCHEDULER_NAME,
	FILLS_SCHEDULER_NAME,
	OVERWRITES_DNS_POLICY,
	WAITS_FOR_ENQUEUE,
	REFRESHES_SUSPENDED_LAUNCHER,
	SERVICE_IS_THE_WORKERS,
	CAN_SUSPEND,
	OPERATOR_SWITCH_COUNT
};

/* False for any project but the two operators. */
bool operator_has(enum project project, struct version release, enum operator_switch which);
/* From an image tag; training-operator's tags name commits. Zeroed if it cannot be told. */
struct version release_of_tag(enum project project, const char *tag);

#endif
