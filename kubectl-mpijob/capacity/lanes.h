#ifndef CAPACITY_LANES_H
#define CAPACITY_LANES_H

/* The queues that a job could be sent to, and its manifest at any size in one of them. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"

/* A job to vary. */
struct specimen {
	struct job_state *job_state; /* in a world that has not moved */
	const struct node *manifest;
	const struct role *worker;
	int64_t unit; /* its workers come in multiples of this */
};

/* The most workers that start, and the answer at one unit more. */
struct reach {
	int64_t workers;
	victim_list victims;
	const struct diagnosis *beyond; /* NULL past the largest job that is modelled */
};

/* Otherwise more may start. */
static inline bool reach_is_exact(const struct reach *reach)
{
	return reach->beyond && reach->beyond->verdict != VERDICT_UNKNOWN;
}

static inline bool reach_is_unknown(const struct reach *reach)
{
	return !reach->workers && !reach_is_exact(reach);
}

struct lane {
	const struct object *queue; /* a Volcano Queue or a LocalQueue; NULL for none */
	const char *namespace;
	const struct specimen *specimen;
	edit_list routing; /* what sends the job there */
	const char *field; /* the same, for people; NULL for none */
	int64_t guess;
	bool guess_is_queues; /* and not the nodes' */
	bool is_settled;
	struct reach peaceful, evicting;
};
typedef LIST(struct lane) lane_list;
typedef LIST(struct specimen *) specimen_list;

/* NULL if the job has no role whose size can be changed. */
struct specimen *specimen_of(struct arena *arena, struct job_state *job_state);
/* Each queue gets the first of the specimens that can reach it. */
lane_list find_lanes(struct arena *arena, struct world *world, specimen_list specimens,
                     const char *namespace);
struct node *sized_manifest(struct arena *arena, const struct lane *lane, int64_t workers);
/* What the whole job requests. */
resources sized_demand(struct arena *arena, const struct specimen *specimen, int64_t workers);

#endif
