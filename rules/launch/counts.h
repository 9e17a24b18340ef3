#ifndef RULES_LAUNCH_COUNTS_H
#define RULES_LAUNCH_COUNTS_H

/* Where a job starts torchrun or deepspeed, and the counts that each gets. */

#include "rules/launch/invocation.h"
#include "rules/launch/launch.h"

/* All zero if nothing sets it, and all but `source` if its value cannot be told. */
struct count {
	const char *source;      /* the option, variable or field to change */
	const struct node *node; /* NULL if the operator works it out */
	const char *text;
	int64_t least, most;
	bool is_numeric;
	bool is_implied; /* by a default or a field of the spec, and not written for the launcher */
};

struct start {
	const struct role *role;
	const struct node *container;
	/* With no `command` if the manifest shows no launcher, but sets counts for one. */
	struct invocation invocation;
	const struct mpirun *mpirun; /* that runs it in other pods, or NULL */
	struct count nodes, processes;
	bool is_only;    /* of its container */
	bool runs_first; /* no other command comes before it */
};

typedef LIST(struct start) start_list;

/* counts.c: adds those that the container surely runs. */
void find_starts(struct review *review, const struct role *role, const struct node *container,
                 command_list commands, start_list *starts);

/* processes.c; `launch` is NULL unless the job is an MPIJob that can be judged. */
extern rule_set process_rules;
void check_starts(struct review *review, const struct launch *launch, start_list starts);

#endif
