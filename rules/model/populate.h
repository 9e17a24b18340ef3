#ifndef RULES_MODEL_POPULATE_H
#define RULES_MODEL_POPULATE_H

/* Links a snapshot's nodes, jobs, groups and pods into a world. */

#include "rules/model/world.h"

void world_populate(struct world *world);
/* The work of the object's owner, which is added if this is the first sign of it. */
struct job_state *world_job_for(struct world *world, const struct object *object);

#endif
