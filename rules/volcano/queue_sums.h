#ifndef RULES_VOLCANO_QUEUE_SUMS_H
#define RULES_VOLCANO_QUEUE_SUMS_H

/* The sums that the proportion and capacity plugins each keep for every queue. */

#include "core/objects/snapshot.h"
#include "core/objects/volcano_objects.h"
#include "rules/volcano/switches.h"

/* What a queue without a limit has, in the scheduler's units. */
#define UNLIMITED 0x1p63

struct gang;

struct account {
	const struct queue *queue;
	struct account *parent; /* only in a hierarchy */
	LIST(struct account *) children;
	LIST(struct gang *) gangs;
	bool is_in_use; /* it has groups, if only parked ones */
	int64_t weight;
	struct vector capability, guarantee, real_capability, deserved;
	struct vector request, allocated, inqueue, elastic;
	bool has_capability;
	double share;
};

/* What stops the whole scheduler, by a failed check or a crash. */
struct stop {
	enum stop_reason {
		STOP_NONE,
		STOP_PARENT_MISSING,
		STOP_PARENT_CYCLE,
		STOP_GROUP_IN_PARENT,
		STOP_CHILD_CAPABILITY,
		STOP_CHILDREN_DESERVE_MORE,
		STOP_CHILDREN_GUARANTEED_MORE,
		STOP_CRASH,
	} reason;
	enum volcano_switch defect; /* the one to blame, or VOLCANO_SWITCH_COUNT */
	const struct queue *queue;  /* the parent in a failed check */
	const struct queue *child;
	const struct gang *gang;
	int dimension;
	double wanted, limit;
};

struct queue_sums {
	struct arena *arena;
	struct volcano_rules *rules;
	const char *plugin;
	bool hierarchical;
	LIST(struct account *) accounts; /* in the snapshot's order */
	struct map by_name;
	struct vector total, guaranteed;
	struct stop stop;
};

/* An account for every queue, holding its spec and no usage yet. */
struct queue_sums *queue_sums_open(struct arena *arena, struct volcano_rules *rules,
                                   const struct snapshot *snapshot, const struct vector *total);
struct account *queue_account(const struct queue_sums *queue_sums, const char *queue);
/* Keeps the first stop only. */
void queue_sums_stop(struct queue_sums *queue_sums, struct stop stop);
/* Notes a crash if `taken` exceeds `from`, and the release has that defect. */
void queue_sums_may_crash(struct queue_sums *queue_sums, enum volcano_switch defect,
                          const struct vector *taken, const struct vector *from,
                          const struct queue *queue);
/* The real capability of every queue, where there is no hierarchy. */
void queue_sums_set_flat_limits(struct queue_sums *queue_sums);
/* Raises deserved to the guarantee, as this release does it. */
void account_honour_guarantee(struct queue_sums *queue_sums, struct account *account);
void account_update_share(struct account *account);

#endif
