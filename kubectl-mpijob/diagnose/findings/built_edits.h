#ifndef DIAGNOSE_FINDINGS_BUILT_EDITS_H
#define DIAGNOSE_FINDINGS_BUILT_EDITS_H

/* An edit of a job's built tree is made where that part is written: in the job, or its runtime. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "rules/model/world.h"

/* False if the edit is not of such a part, and so stands as it is. */
bool add_built_edit(struct arena *arena, const struct world *world, struct remedy *remedy,
                    struct edit edit);

#endif
