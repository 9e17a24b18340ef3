#ifndef DIAGNOSE_DISPLACE_H
#define DIAGNOSE_DISPLACE_H

/* What a change does to nodes, and to the work that runs, before any scheduler has acted. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/*
 * Cordons the `drained` nodes, and evicts what a drain, a new NoExecute taint or a new HoldAndDrain
 * evicts. Fills the question's `displaced`. Fails on a node that is not there.
 */
bool suppose_displacements(struct question *question, struct snapshot *overlay, string_list drained,
                           struct failure *failure);
/* Of each node that --with would create, and of any other new object whose name looks mistyped. */
warning_list warn_of_new_objects(const struct question *question);

#endif
