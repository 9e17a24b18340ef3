#ifndef RULES_VOLCANO_HOLDERS_H
#define RULES_VOLCANO_HOLDERS_H

/* Who holds what a Volcano limit is short of, by the sums of the scheduler's latest session. */

#include "rules/model/holders.h"
#include "rules/volcano/session.h"

/* What the groups of a queue and of those below it hold and reserve. */
const struct tally *holders_in_queue(struct volcano_scheduler *scheduler,
                                     const struct account *account, int dimension);
const struct tally *holders_in_cluster(struct volcano_scheduler *scheduler, int dimension);
/* The queues with a guarantee beside the account, and beside its ancestors up to `top`. */
const struct tally *guarantees_beside(struct world *world, const struct queue_sums *queue_sums,
                                      const struct account *account, const struct account *top,
                                      int dimension);
/* The other queues that deserve some of it. */
const struct tally *shares_beside(struct world *world, const struct queue_sums *queue_sums,
                                  const struct account *account, int dimension);

#endif
