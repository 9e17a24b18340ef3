#ifndef RULES_VOLCANO_VICTIMS_H
#define RULES_VOLCANO_VICTIMS_H

/* Which pods an action may evict for a bid, and in what order it takes them. */

#include "rules/volcano/voters.h"

#define UNRECLAIMABLE "reclaimable: false"

/* Whether the action looks at the pod at all, before any plugin is asked. */
struct opinion screen_pod(const struct bid *bid, struct task *task);
/* Adds the node's pods that pass that. */
void add_candidates(struct bid *bid, const struct node_state *node_state, candidate_list *found);
/* Leaves those that the plugins allow, tier by tier, and gives each its grounds. */
void poll_plugins(struct bid *bid, candidate_list *candidates);
/* What the action and the plugins say of the pod, were it the only one. */
struct opinion opinion_on(struct bid *bid, struct task *task);

/* Negative if `a` gives up pods before `b`. */
int compare_victim_queues(const struct bid *bid, const struct account *a, const struct account *b);
/* Moves the candidate that goes first to the front. */
void bring_forward(const struct bid *bid, struct candidate *candidates, size_t count);
/* Whether there is any pod that the action might evict for a group of this queue and priority. */
bool has_any_victim(const struct bid *bid);

#endif
