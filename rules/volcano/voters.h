#ifndef RULES_VOLCANO_VOTERS_H
#define RULES_VOLCANO_VOTERS_H

/* What each plugin says of evicting one pod, and of a queue's right to reclaim. */

#include "rules/volcano/bid.h"

#define PREEMPTABLE_KEY "volcano.sh/preemptable"

/* In the order of the configuration. */
voter_list voters_of(const struct volcano_scheduler *scheduler,
                     const struct evicting_action *action);
/* What keeps the action from being modelled, such as "with the tdm plugin"; or NULL. */
const char *unmodelled_in(const struct volcano_scheduler *scheduler,
                          const struct evicting_action *action);
/* What keeps the bidder's queue from reclaiming for these pods; no ground if nothing does. */
struct grounds bar_to_reclaim(const struct bid *bid, task_list tasks);
struct grounds bar_to_reclaim_of(const struct bid *bid, const struct vector *wanted);
/* Where the account uses more than it deserves, going by what the demand names. */
struct grounds standing_of(const struct session *session, const struct account *account,
                           struct demand demand);
/* Allows the holder's eviction if its priority is the lower. */
struct opinion compare_priorities(const struct party *holder, const struct party *bidder);
/* From an annotation or a label, as the pod has it or will. */
const char *task_setting(const struct task *task, const char *key);

#endif
