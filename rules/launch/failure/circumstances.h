#ifndef RULES_LAUNCH_FAILURE_CIRCUMSTANCES_H
#define RULES_LAUNCH_FAILURE_CIRCUMSTANCES_H

/* The questions that a fault in a log puts to the job's objects. */

#include "rules/launch/failure/failure.h"
#include "rules/launch/failure/job_parts.h"

struct inquiry {
	struct world *world;
	const struct job_state *job_state;
	const struct job *job;   /* or NULL */
	const struct node *root; /* its manifest, or NULL */
	struct launch_failure *failure;
	label_set names; /* that the signature captured */
};

static inline void note_circumstance(const struct inquiry *inquiry,
                                     struct circumstance circumstance)
{
	PUSH(inquiry->world->arena, inquiry->failure->circumstances, circumstance);
}

/* connections.c: names, ports and keys. */
void ask_about_connections(const struct inquiry *inquiry);
/* endings.c: pods that were killed, evicted or lost. */
void ask_about_endings(const struct inquiry *inquiry);
/* provisions.c: what the manifest gives the ranks. */
void ask_about_provisions(const struct inquiry *inquiry);

quantity memory_limit(const struct container *container);

#endif
