#ifndef RULES_VOLCANO_CYCLE_H
#define RULES_VOLCANO_CYCLE_H

/* One pass of Volcano's controller and schedulers. It leaves each of them its session. */

#include "rules/volcano/session.h"

void volcano_cycle(struct world *world);
/* Whether a Pending group can ever leave that phase under the configured actions. */
bool volcano_can_enqueue(const struct volcano_scheduler *scheduler);

#endif
