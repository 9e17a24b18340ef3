#ifndef RULES_VOLCANO_EVICTIONS_H
#define RULES_VOLCANO_EVICTIONS_H

/* The actions that evict: whom each serves in a cycle, and which of its drafts stand. */

#include "rules/volcano/bid.h"

#define HAS_TOPOLOGY "a networkTopology, and preempt passes over such jobs"

typedef LIST(const struct evicting_action *) evicting_action_list;

/* NULL for any other action. */
const struct evicting_action *evicting_action_named(const char *name);
/* Those that the scheduler runs, in order. */
evicting_action_list evicting_actions(const struct volcano_scheduler *scheduler);

/* A bid with no party yet, whose lists live in `scratch`. */
struct bid bid_open(struct draft *draft, const struct evicting_action *action,
                    struct arena *scratch);
void bid_for(struct bid *bid, struct gang *gang);
/* What keeps the action from serving the group at all; no ground if nothing does. */
struct grounds bar_to_bid(const struct bid *bid);
/* Drafts what the action would do. True if the scheduler would let that stand. */
bool bid_try(struct bid *bid);

/* allocate, as far as it promises the room of terminating pods, so that nobody else is evicted. */
void await_terminating_pods(struct draft *draft, bool (*takes_part)(const struct gang *gang));
void run_evicting_action(struct draft *draft, const struct evicting_action *action,
                         bool (*takes_part)(const struct gang *gang));

#endif
