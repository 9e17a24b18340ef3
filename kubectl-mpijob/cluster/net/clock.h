#ifndef PLUGIN_CLUSTER_NET_CLOCK_H
#define PLUGIN_CLUSTER_NET_CLOCK_H

#include <time.h>

/* Seconds on a clock that never steps, for time limits. */
static inline double clock_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
