#ifndef RULES_VOLCANO_BID_H
#define RULES_VOLCANO_BID_H

/* One group's attempt to get room from one of the actions that evict. */

#include "rules/volcano/draft.h"

struct evicting_action {
	const char *name;
	bool crosses_queues; /* else it evicts within the group's own */
	bool weighs_gangs;   /* it chooses jobs for the whole group, and not pods for each pod */
};

/* A pod that may be evicted, and why. */
struct candidate {
	struct task *task;
	struct party *party;
	struct grounds grounds;
	bool is_allowed; /* by the plugins that have been asked */
};
typedef LIST(struct candidate) candidate_list;

struct opinion {
	bool allows;
	struct grounds grounds; /* none if it merely has no objection */
};

struct bid;

/* A plugin that has a say in who is evicted. */
struct voter {
	size_t tier;
	/* Goes by the draft, in which the pods that it has allowed so far are evicted. */
	struct opinion (*judge)(const struct bid *bid, const struct candidate *candidate);
	bool sorts;          /* it takes the pods in the order of victims, and not as they come */
	bool keeps_count;    /* so what it allows depends on that order */
	bool counts_refused; /* as evicted too */
};
typedef LIST(struct voter) voter_list;

struct bid {
	struct draft *draft;
	struct volcano_scheduler *scheduler;
	struct arena *scratch;
	const struct evicting_action *action;
	voter_list voters;
	const char *unmodelled; /* see unmodelled_in */
	struct party *party;    /* its gang is NULL for a job that is only supposed */
	struct node_policy policy;
	task_list pending;        /* in the order that they are tried */
	const struct task *task;  /* the one that victims are sought for, or NULL for any */
	const struct task *stuck; /* the first that got no node */
	struct grounds bar;       /* what kept the action from evicting for `stuck`, if anything did */
	size_t first_tried;       /* of the moves that the plugin being asked has made */
	/* The scheduler leaves some orders to chance. Each number stands for one throw of the dice. */
	struct luck {
		unsigned pods, nodes; /* 0 for the order that the snapshot suggests */
	} luck;
	bool spares_all;           /* only free room is sought */
	bool lacks_only_nodes;     /* the queue would have taken `stuck` */
	bool met_chance;           /* another throw could have let other pods be evicted */
	candidate_list candidates; /* reused from node to node */
};

/* The switch that lets a plugin vote, unless the action weighs gangs. */
static inline const char *action_hook(const struct evicting_action *action)
{
	return action->crosses_queues ? "enableReclaimable" : "enablePreemptable";
}

/* An arbitrary rank for the index, which is the index itself with no luck. */
static inline uint64_t by_luck(unsigned luck, size_t index)
{
	uint64_t mixed = (index + 1 + luck * UINT64_C(7919)) * UINT64_C(0x9e3779b97f4a7c15);
	return luck ? (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32 : index;
}

#endif
