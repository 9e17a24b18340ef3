#ifndef RULES_KUEUE_PREEMPTION_H
#define RULES_KUEUE_PREEMPTION_H

/* Whom Kueue evicts for a Workload, and why. */

#include "rules/kueue/candidates.h"

/* Each has its `victim` set. Empty if no eviction meets the need. It changes nothing. */
eviction_list find_victims(const struct need *need);
/* As they would be with the victims gone; a sign of 1 puts them back. */
void charge_victims(eviction_list victims, int sign);
/* They go back in line. */
void evict_victims(struct world *world, eviction_list victims);
/* What the holder's queue uses of something that the need is short of, against its quota. */
struct grounds borrowing_grounds(const struct need *need, const struct quota_node *node);

#endif
