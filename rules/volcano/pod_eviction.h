#ifndef RULES_VOLCANO_POD_EVICTION_H
#define RULES_VOLCANO_POD_EVICTION_H

/* preempt and reclaim, which find a node for one pod after another. */

#include "rules/volcano/bid.h"

#define NEVER_PREEMPTS "preemptionPolicy: Never"
#define IS_NOMINATED "a pod with a nominatedNodeName, and preempt serves a pod only once"

/* Drafts what the action would do for the group. Whether that is enough is for the caller to ask.
 */
void evict_pod_by_pod(struct bid *bid);
/* preempt's second pass, which promises free room to a group's pods until one finds none. */
void promise_free_room(struct bid *bid);
/* What keeps the action from evicting for this pod; no ground if nothing does. */
struct grounds bar_to_pod(const struct bid *bid, struct task *task);

#endif
