#ifndef RULES_VOLCANO_SCORES_H
#define RULES_VOLCANO_SCORES_H

/* How nodeorder and binpack rate a node, which sets the order in which preempt tries them. */

#include "rules/volcano/draft.h"

double node_score(const struct draft *draft, const struct task *task,
                  const struct node_state *node_state);
/* False if something else, such as a preferred affinity, may tell these nodes apart. */
bool scores_are_complete(const struct volcano_scheduler *scheduler, const struct task *task,
                         node_state_list node_states);

#endif
