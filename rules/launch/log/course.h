#ifndef RULES_LAUNCH_LOG_COURSE_H
#define RULES_LAUNCH_LOG_COURSE_H

/* The course of one container's run, as its lines arrive: the faults, and what came after each. */

#include "core/base/buffer.h"
#include "rules/launch/log/tags.h"

enum { MOST_FAULTS = 16 };

/* How far a run has got, by what it has printed. */
struct milestones {
	uint64_t lines, steps, ordinary_lines, hosts_reached;
};

struct fault {
	const struct signature *signature;
	char captures[CAPTURE_COUNT][LONGEST_CAPTURE + 1];
	struct buffer lines; /* that show it, each ended by a newline */
	uint64_t first_line;
	struct milestones last; /* when it last showed */
	int64_t first_seen, last_seen;
	uint64_t ranks;              /* a bit for each that printed it, modulo 64 */
	bool is_raised, is_uncaught; /* as an exception; and then known to have ended its rank */
};

/* Zeroed is a run that has printed nothing. */
struct course {
	struct fault *faults[MOST_FAULTS]; /* in the order of their first lines */
	size_t fault_count;
	struct milestones now, last_trouble;
	char time[48]; /* the latest timestamp */
	uint64_t step_number;

	/* What the lines just before mean for the next. */
	struct fault *open_fault; /* which may get more captures */
	struct fault *named;      /* what is known of a fault that is yet to be stated */
	uint64_t notice_ends;     /* the line by which one of Open MPI's notices is over */
	bool follows_rule, in_traceback, in_aftermath;
};

void course_add(struct course *course, struct matcher *matcher, const struct tagged_line *line);
/* Whether nothing that came after it shows that the run went on. */
bool fault_stands(const struct course *course, const struct fault *fault);
uint64_t steps_since(const struct course *course, const struct fault *fault);
uint64_t rank_bit(struct slice rank);
int64_t course_time(const struct course *course);
void course_release(struct course *course);

#endif
