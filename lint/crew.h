#ifndef LINT_CREW_H
#define LINT_CREW_H

/* A thread for each core, to share out the files of a run. */

#include "core/buffer.h"

enum { MOST_WORKERS = 32 };

/* What one thread works with. */
struct worker {
	struct arena scratch; /* reset after each task */
	struct arena kept;    /* lasts until the crew is released */
	struct buffer buffer;
};

/* Zeroed is ready. */
struct crew {
	struct worker workers[MOST_WORKERS];
};

typedef void crew_task(void *context, struct worker *worker, size_t index);

/* Runs the task for each index below `count`, and returns when all are done. */
void crew_run(struct crew *crew, size_t count, crew_task *task, void *context);
void crew_release(struct crew *crew);

#endif
