#include "lint/threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "core/base/list.h"

/* A thread costs about as much as this many small files. */
enum { TASKS_PER_THREAD = 2, STACK_BYTES = 8 * 1024 * 1024 };

/* Threads that take neighbouring files contend for their folder, and for cache lines. */
enum { MOST_BATCHES = 256 };

struct job_state {
	thread_task *task;
	void *context;
	size_t count, batch;
	atomic_size_t next;
};

struct shift {
	struct job_state *job_state;
	struct worker *worker;
	pthread_t thread;
};

static void *work_shift(void *argument)
{
	struct shift *shift = argument;
	struct job_state *job_state = shift->job_state;
	/* On its own stack, so that threads do not write to one cache line. */
	struct worker worker = *shift->worker;
	size_t count = job_state->count, batch = job_state->batch;
	for (size_t first; (first = atomic_fetch_add(&job_state->next, batch)) < count;) {
		for (size_t index = first; index < LESSER(first + batch, count); index++) {
			job_state->task(job_state->context, &worker, index);
			arena_reset(&worker.scratch);
		}
	}
	*shift->worker = worker;
	return NULL;
}

void threads_run(struct threads *threads, size_t count, thread_task *task, void *context)
{
	struct job_state job_state = {task, context, count, count / MOST_BATCHES + 1, 0};
	size_t wanted = LESSER(count / TASKS_PER_THREAD, MOST_WORKERS);
	long cores = wanted > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
	struct shift shifts[MOST_WORKERS] = {{.job_state = &job_state, .worker = &threads->workers[0]}};
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	size_t started = 1;
	for (; started < wanted && (long)started < cores; started++) {
		shifts[started] =
			(struct shift){.job_state = &job_state, .worker = &threads->workers[started]};
		if (pthread_create(&shifts[started].thread, &attributes, work_shift, &shifts[started]) != 0)
			break;
	}
	pthread_attr_destroy(&attributes);
	work_shift(&shifts[0]);
	while (--started)
		pthread_join(shifts[started].thread, NULL);
}

void threads_release(struct threads *threads)
{
	for (size_t i = 0; i < MOST_WORKERS; i++) {
		arena_release(&threads->workers[i].scratch);
		arena_release(&threads->workers[i].kept);
		buffer_release(&threads->workers[i].buffer);
	}
}
