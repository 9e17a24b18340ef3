#ifndef RULES_KUBE_SCHEDULER_SCORES_H
#define RULES_KUBE_SCHEDULER_SCORES_H

/*
 * Which of the nodes that fit a pod gets it. Of the default scores, those for free room, balance
 * and required pod affinity are worked out. Where any other has a say, any node may win.
 */

#include "rules/kube_scheduler/turn.h"

bool scores_are_known(struct world *world, const struct task *task);
/* NULL if none fits. Ties are rolled for. */
struct node_state *choose_node(struct pod_turn *turn, bool knows_scores);

#endif
