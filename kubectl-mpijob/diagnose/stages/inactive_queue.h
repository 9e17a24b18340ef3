#ifndef DIAGNOSE_STAGES_INACTIVE_QUEUE_H
#define DIAGNOSE_STAGES_INACTIVE_QUEUE_H

#include "rules/kueue/admission.h"

/* Of the ClusterQueue of that name; active if there is none. */
struct inactivity inactivity_of(const struct world *world, const char *name);
/* Why a ClusterQueue admits nothing: "its stopPolicy is \"Hold\"". */
const char *inactivity_text(struct arena *arena, struct inactivity why);
/* Why it takes no jobs, or NULL. */
const char *local_queue_obstacle(struct arena *arena, const struct world *world,
                                 const struct local_queue *queue);

#endif
