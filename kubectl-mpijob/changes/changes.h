#ifndef CHANGES_CHANGES_H
#define CHANGES_CHANGES_H

/* What would this change do? The difference between the answers with it and without it. */

#include "kubectl-mpijob/cli/command.h"
#include "kubectl-mpijob/diagnose/scheduler_health.h"

/* In the order that they are told. */
enum effect {
	EFFECT_EVICTED,
	EFFECT_CANNOT_RESTART,
	EFFECT_BLOCKED,
	EFFECT_DELAYED,
	EFFECT_UNCERTAIN,
	EFFECT_UNBLOCKED,
	EFFECT_STARTS,
	EFFECT_COUNT
};

struct job_change {
	const char *kind, *namespace, *name, *title;
	enum verdict before, after;
	enum effect effect;
	const char *message;
};

struct stopped_queue {
	const struct object *queue;
	const char *message;
};
typedef LIST(struct stopped_queue) stopped_queue_list;

struct change_report {
	LIST(struct job_change) jobs;
	stopped_queue_list queues;
	cause_list outages; /* of the schedulers that work without the change */
	warning_list warnings;
	gap_list unread;
};

/* `after` and `health` are the answers to the question, for every namespace. */
struct change_report find_changes(const struct question *question, diagnosis_list after,
                                  const struct scheduler_health *health);
enum exit_status change_status(const struct change_report *report);

void print_changes(struct arena *arena, const struct change_report *report);
/* On standard error, for an answer that has no place for them. */
void print_warnings_aside(warning_list warnings);
void add_changes_json(struct arena *arena, struct node *document,
                      const struct change_report *report);

#endif
