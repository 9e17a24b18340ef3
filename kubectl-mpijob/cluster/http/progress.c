#include "kubectl-mpijob/cluster/http/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "kubectl-mpijob/cluster/net/clock.h"

#define ERASE_LINE "\r\033[K"

static const double QUIET_SECONDS = 1, REDRAW_SECONDS = 0.2;

struct progress progress_start(void)
{
	double now = clock_now();
	return (struct progress){.started = now,
	                         .next_draw = now + QUIET_SECONDS,
	                         .wanted =
	                             isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb")};
}

void progress_draw(struct progress *progress)
{
	double now = clock_now();
	if (!progress->wanted || now < progress->next_draw)
		return;
	fprintf(stderr, ERASE_LINE "reading the cluster: %zu object%s, %.0fs", progress->objects,
	        plural(progress->objects), now - progress->started);
	progress->next_draw = now + REDRAW_SECONDS;
	progress->visible = true;
}

void progress_erase(struct progress *progress)
{
	if (progress->visible)
		fputs(ERASE_LINE, stderr);
	progress->visible = false;
}
