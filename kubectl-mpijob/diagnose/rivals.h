#ifndef DIAGNOSE_RIVALS_H
#define DIAGNOSE_RIVALS_H

/* Which other work takes what a waiting job needs. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"

/* That of the limit which holds the job now. False if it waits for nothing that others take. */
bool find_contest(struct arena *arena, const struct diagnosis *diagnosis, struct contest *contest);
/* The next one out, for a job that waits on although its own limit has room. */
struct contest wider_contest(struct arena *arena, const struct diagnosis *diagnosis,
                             struct contest contest);
/* Every pool that the work draws on. */
string_list pools_of(struct arena *arena, const struct queues *queues, const char *namespace);
bool asks_for_contested(const struct contest *contest, resources requests);

#endif
