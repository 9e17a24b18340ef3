#ifndef RULES_VOLCANO_SESSION_H
#define RULES_VOLCANO_SESSION_H

/* The sums that Volcano's plugins make at the start of a cycle. They last until the next one. */

#include "rules/volcano/queue_sums.h"
#include "rules/volcano/usage.h"

struct session {
	struct world *world;
	struct volcano_scheduler *scheduler;
	struct arena *arena;
	struct volcano_rules *rules;
	struct vector total;
	bool total_is_known; /* otherwise it is unlimited */
	LIST(struct queue_sums *)
	all_sums;                     /* one for each queue plugin, in the order of the configuration */
	struct queue_sums *main;      /* the first of them, or one with no limits if there is none */
	struct vector used, reserved; /* cluster-wide, for overcommit */
	double overcommit_factor;
	struct map quota_permits;  /* by namespace, for resourcequota */
	struct map promised_early; /* by group: the action that promised it room before allocate ran */
	struct stop stop;
};

/* One resource in a test, in cores, bytes or devices. */
struct test_row {
	const char *resource;
	double wanted, allocated, reserved, elastic, limit;
	bool is_short;
};

/* A comparison of what a group wants with one limit. */
struct limit_test {
	const char *plugin;
	const struct account *account;      /* NULL for overcommit and resourcequota */
	const struct queue *queue;          /* the account's, which outlives it */
	const struct resource_quota *quota; /* for resourcequota */
	LIST(struct test_row) rows;
	bool failed;
};

struct session *session_open(struct volcano_scheduler *scheduler);
struct queue_sums *session_queue_sums(const struct session *session, const char *plugin);
/* In the main sums; NULL if its queue does not exist. */
const struct account *gang_account(const struct session *session, const struct gang *gang);
/* False while the scheduler is down, unless that is waived for the group. */
bool session_serves(const struct session *session, const struct gang *gang);
/* Adds amounts to the group's queue and its ancestors, in every plugin's sums. */
void session_add_allocated(struct session *session, const struct gang *gang, struct demand demand,
                           double factor);
/* The row to tell the user about: one that can never fit before others, and a device first. */
const struct test_row *worst_row(const struct limit_test *test);
/* What the limit leaves for the group, and the limit that would let it in. */
double row_free(const struct test_row *row);
double row_needed(const struct test_row *row);
double row_lacking(const struct test_row *row);

#endif
