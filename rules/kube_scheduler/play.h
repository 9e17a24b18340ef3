#ifndef RULES_KUBE_SCHEDULER_PLAY_H
#define RULES_KUBE_SCHEDULER_PLAY_H

/*
 * One way that things can go when kube-scheduler takes a job's pods one at a time: each is bound,
 * or has room made for it and waits for its victims to leave while the next ones are tried.
 */

#include "rules/kube_scheduler/victims.h"

struct contender {
	struct task *task;
	int64_t priority;
	bool may_preempt;
	bool knows_scores;
	struct node_state *nominated; /* or NULL */
};
typedef LIST(struct contender) contender_list;

struct move {
	enum { MOVE_BIND, MOVE_DOOM, MOVE_REMOVE } kind;
	struct task *task;
	struct node_state *node_state;
	/* Of a pod that is doomed: */
	bool was_terminating;
	int64_t preemptor_priority;
	enum preference preference;
	const struct disruption_budget *broken;
};
typedef LIST(struct move) move_list;

struct play {
	size_t preemptions;
	move_list moves;
	bool places_all;
	bool involves_chance;
	bool is_from_sample;
	size_t tests;
};

/* The pods in the order of their turns. It leaves the world as it was. */
struct play play_out(struct arena *arena, struct world *world, contender_list contenders,
                     unsigned seed);

#endif
