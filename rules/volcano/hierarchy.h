#ifndef RULES_VOLCANO_HIERARCHY_H
#define RULES_VOLCANO_HIERARCHY_H

/* The capacity plugin's limits, flat or with enableHierarchy, and the checks that stop it. */

#include "rules/volcano/queue_sums.h"

/* Volcano's own limit is 5; this one only bounds the walk up a tree that has a cycle. */
enum { DEEPEST_QUEUE = 64 };

/* "root" where the spec names none; NULL for root itself. */
const char *queue_parent_name(const struct queue *queue);

void capacity_set_flat_limits(struct queue_sums *queue_sums);
/* Sets parents and children. A missing parent or a cycle stops it, and leaves that link out. */
void hierarchy_link(struct queue_sums *queue_sums);
/* Limits from the root down, once the leaves' usage has been added to their ancestors. */
void hierarchy_set_limits(struct queue_sums *queue_sums);

/*
 * The same checks on manifests: an idle cluster of any size, with the queues whose ancestors are
 * all present. `dimensions` names the stop's resource.
 */
struct stop hierarchy_check_offline(struct arena *arena, const struct snapshot *queues,
                                    struct version release, struct dimensions *dimensions);

#endif
