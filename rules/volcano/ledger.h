#ifndef RULES_VOLCANO_LEDGER_H
#define RULES_VOLCANO_LEDGER_H

/* The sums that the proportion and capacity plugins each keep for every queue. */

#include "core/snapshot.h"
#include "core/volcano_objects.h"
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
struct halt {
	enum halt_reason {
		HALT_NONE,
		HALT_PARENT_MISSING,
		HALT_PARENT_CYCLE,
		HALT_GROUP_IN_PARENT,
		HALT_CHILD_CAPABILITY,
		HALT_CHILDREN_DESERVE_MORE,
		HALT_CHILDREN_GUARANTEED_MORE,
		HALT_CRASH,
	} reason;
	enum volcano_switch defect; /* the one to blame, or VOLCANO_SWITCH_COUNT */
	const struct queue *queue;  /* the parent in a failed check */
	const struct queue *child;
	const struct gang *gang;
	int dimension;
	double wanted, limit;
};

struct ledger {
	struct arena *arena;
	struct volcano_rules *rules;
	const char *plugin;
	bool hierarchical;
	LIST(struct account *) accounts; /* in the snapshot's order */
	struct map by_name;
	struct vector total, guaranteed;
	struct halt halt;
};

/* An account for every queue, holding its spec and no usage yet. */
struct ledger *ledger_open(struct arena *arena, struct volcano_rules *rules,
                           const struct snapshot *snapshot, const struct vector *total);
struct account *ledger_account(const struct ledger *ledger, const char *queue);
/* Keeps the first halt only. */
void ledger_halt(struct ledger *ledger, struct halt halt);
/* Notes a crash if `taken` exceeds `from`, and the release has that defect. */
void ledger_may_crash(struct ledger *ledger, enum volcano_switch defect, const struct vector *taken,
                      const struct vector *from, const struct queue *queue);
/* The real capability of every queue, where there is no hierarchy. */
void ledger_set_flat_limits(struct ledger *ledger);
/* Raises deserved to the guarantee, as this release does it. */
void account_honour_guarantee(struct ledger *ledger, struct account *account);
void account_update_share(struct account *account);

#endif
