#ifndef DIAGNOSE_PRINT_WAITING_H
#define DIAGNOSE_PRINT_WAITING_H

/* A job's queue, its place in line, and when it starts. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"

/* For a job that waits. It leaves its last line open. */
void print_wait(struct page *page, struct arena *arena, const struct diagnosis *diagnosis);
void add_wait_json(struct arena *arena, struct node *job, const struct diagnosis *diagnosis);

#endif
