#ifndef EXPLAIN_QUEUES_H
#define EXPLAIN_QUEUES_H

/* The queues of Volcano and Kueue as they stand, before any model has acted. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* The findings are about no job. `only` is a queue's name, or NULL for the whole tree. */
void print_volcano_queues(struct findings *findings, struct page *page, const char *only);
/* Why the examined scheduler starts no job, or NULL. */
const char *volcano_stopped_text(struct findings *findings);
struct node *volcano_queues_json(struct findings *findings, const char *only);
void print_cluster_queues(struct findings *findings, struct page *page, const char *only);
struct node *cluster_queues_json(struct findings *findings, const char *only);

#endif
