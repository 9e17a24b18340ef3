#ifndef RULES_VOLCANO_PREDICATES_H
#define RULES_VOLCANO_PREDICATES_H

/* Which node filters Volcano applies to a group: the predicates and nodegroup plugins. */

#include "rules/nodes/filters.h"
#include "rules/volcano/usage.h"

#define NODE_GROUP_LABEL "volcano.sh/nodegroup-name"

struct node_policy volcano_node_policy(struct volcano_scheduler *scheduler,
                                       const struct gang *gang);
/* Whether pods with no role rule out each other's nodes, and so leave none (volcano#3527). */
bool shared_failures_leave_no_node(struct volcano_scheduler *scheduler,
                                   const struct node_policy *policy, task_list tasks);

#endif
