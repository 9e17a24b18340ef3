#ifndef CORE_JOBS_PLAIN_JOBS_H
#define CORE_JOBS_PLAIN_JOBS_H

/* Jobs with nothing to them but a worker, for asking what a cluster would take. */

#include "core/document/node.h"

enum { PLAIN_JOB_COUNT = 3 };

/* A lower index is a kind to prefer. `amounts` is JSON: the worker's requests, and its limits. */
struct node *plain_job(struct arena *arena, size_t index, const char *name, const char *amounts);

#endif
