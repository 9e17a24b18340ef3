#ifndef DIAGNOSE_FINDINGS_CAUSES_H
#define DIAGNOSE_FINDINGS_CAUSES_H

/* Why a job may not be running. Scripts match on the ids, so none is ever reused. */

#include "core/base/memory.h"

enum stage {
	STAGE_JOB,
	STAGE_ADMISSION,
	STAGE_OPERATOR,
	STAGE_ENQUEUE,
	STAGE_ALLOCATE,
	STAGE_START,
	STAGE_COUNT
};

enum cause_id {
	CAUSE_INVALID_JOB,
	CAUSE_SUSPENDED,
	CAUSE_PRIORITY_CLASS_MISSING,
	CAUSE_WEBHOOK_DOWN,
	CAUSE_QUEUE_MISSING,
	CAUSE_QUEUE_INACTIVE,
	CAUSE_NAMESPACE_NOT_SELECTED,
	CAUSE_RESOURCE_NOT_COVERED,
	CAUSE_FLAVOR_MISMATCH,
	CAUSE_KUEUE_QUOTA,
	CAUSE_HEAD_OF_LINE,
	CAUSE_ADMISSION_CHECK,
	CAUSE_EVICTED,
	CAUSE_OPERATOR_DOWN,
	CAUSE_OPERATOR_NOT_WATCHING,
	CAUSE_GANG_SCHEDULING_OFF,
	CAUSE_POD_REJECTED,
	CAUSE_NAMESPACE_QUOTA,
	CAUSE_SCHEDULER_DOWN,
	CAUSE_QUEUE_CLOSED,
	CAUSE_QUEUE_HIERARCHY,
	CAUSE_QUEUE_CAPABILITY,
	CAUSE_CLUSTER_OVERCOMMITTED,
	CAUSE_SCHEDULER_DEFECT,
	CAUSE_GANG_INCOMPLETE,
	CAUSE_QUEUE_DESERVED,
	CAUSE_VOLUME_MISSING,
	CAUSE_NO_MATCHING_NODE,
	CAUSE_NODES_TOO_SMALL,
	CAUSE_NODES_FULL,
	CAUSE_IMAGE_PULL,
	CAUSE_CONTAINER_ERROR,
	CAUSE_LAUNCHER_WAITING,
	CAUSE_COUNT
};

struct cause_info {
	const char *id;
	const char *stages; /* space-separated */
	const char *summary, *why, *remedy;
	const char *bad, *good; /* a case of it, and the same case put right */
};

const struct cause_info *cause_info(enum cause_id id);
/* CAUSE_COUNT for an unknown id. */
enum cause_id cause_named(const char *id);
/* The general remedy, worded as a fix is: lower case, with no full stop. */
const char *cause_remedy(struct arena *arena, enum cause_id id);
const char *stage_name(enum stage stage);

#endif
