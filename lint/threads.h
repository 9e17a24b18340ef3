#ifndef LINT_THREADS_H
#define LINT_THREADS_H

/* A thread for each core, to share out the files of a run. */

#include "core/base/buffer.h"

enum { MOST_WORKERS = 32 };

/* What one thread works with. */
struct worker {
	struct arena scratch; /* reset after each task */
	struct arena kept;    /* lasts until the threads are released */
	struct buffer buffer;
};

/* Zeroed is ready. */
struct threads {
	struct worker workers[MOST_WORKERS];
};

typedef void thread_task(void *context, struct worker *worker, size_t index);

/* Runs the task for each index below `count`, and returns when all are done. */
void threads_run(struct threads *threads, size_t count, thread_task *task, void *context);
void threads_release(struct threads *threads);

#endif
