#ifndef RULES_NODES_CLAIMANTS_H
#define RULES_NODES_CLAIMANTS_H

/* The pods that claim devices or volumes. */

#include "rules/nodes/packing.h"

bool task_has_volumes(const struct task *task);
/* Its pod, unless it has none yet or stands for a replacement. */
const struct pod *standing_pod(const struct task *task);
/* The node that the cluster, and not the model, has it on; or NULL. */
const char *real_node(const struct task *task);
/* Those that have been on a node at some time, the real ones first. */
task_list claimants(struct world *world);
/* Those that the packing has on nodes, bound or on trial. For a NULL node, on any. */
placement_list placed_claimants(struct arena *arena, const struct packing *packing,
                                const struct node_state *only);

#endif
