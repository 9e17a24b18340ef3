#ifndef RULES_LAUNCH_LOG_TAGS_H
#define RULES_LAUNCH_LOG_TAGS_H

/* What kubectl, the container runtime and the launchers put in front of a line. */

#include "rules/launch/log/matcher.h"

/* Its slices point into the line, and are empty for a tag that it does not have. */
struct tagged_line {
	struct slice text;   /* with no tags */
	struct slice source; /* "POD/CONTAINER", from --prefix */
	struct slice time, rank, host;
	bool is_uncaught; /* PyTorch tags only the exception that ends a rank */
};

struct tagged_line read_tags(struct slice text);
/* Copies the line without colour codes and the like. `out` has room for all of it. */
struct slice without_escapes(struct slice line, char *out);

#endif
