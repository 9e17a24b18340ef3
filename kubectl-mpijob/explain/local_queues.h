#ifndef EXPLAIN_LOCAL_QUEUES_H
#define EXPLAIN_LOCAL_QUEUES_H

/* The LocalQueues of the findings' namespace, or of all if that is empty. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* `target` is the name of the one ClusterQueue that they must lead to, or NULL. */
void print_local_queues(struct findings *findings, struct page *page, const char *target);
struct node *local_queues_json(struct findings *findings, const char *target);

#endif
