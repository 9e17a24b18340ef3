#ifndef PLUGIN_CLUSTER_HTTP_PROGRESS_H
#define PLUGIN_CLUSTER_HTTP_PROGRESS_H

/* A line on standard error while a read takes long, if that is a terminal. */

#include <stdbool.h>
#include <stddef.h>

struct progress {
	size_t objects;
	double started, next_draw;
	bool wanted, visible;
};

struct progress progress_start(void);
void progress_draw(struct progress *progress);
void progress_erase(struct progress *progress);

#endif
