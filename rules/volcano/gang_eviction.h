#ifndef RULES_VOLCANO_GANG_EVICTION_H
#define RULES_VOLCANO_GANG_EVICTION_H

/* gangpreempt and gangreclaim, which evict job after job in one domain until the whole group fits.
 */

#include "rules/volcano/bid.h"

/* Drafts the evictions and the promises, or nothing. */
void evict_by_gangs(struct bid *bid);
/* The same with no eviction: promises room that is free or being freed. */
void promise_whole_gang(struct bid *bid);

#endif
