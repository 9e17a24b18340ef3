#ifndef RULES_VOLCANO_FAILED_ASKS_H
#define RULES_VOLCANO_FAILED_ASKS_H

/*
 * What groups have asked for in vain in this cycle. One that asks for no less of anything is spared
 * the same search, which keeps a long line of waiting jobs linear.
 */

#include "rules/nodes/packing.h"

struct ask {
	const struct pod_group *group; /* NULL if its outcome says nothing of any other */
	batch_list batches;
};
typedef LIST(struct ask) ask_list;

struct ask ask_of(struct world *world, const struct node_policy *policy, const struct gang *gang,
                  task_list pending);
/* The asks that failed for one purpose, queue and priority. */
ask_list *failed_asks(struct world *world, const void *purpose, const void *queue,
                      int64_t priority);
bool ask_is_hopeless(const ask_list *failed, const struct ask *ask);
void note_failed_ask(struct world *world, ask_list *failed, struct ask ask);

#endif
