#ifndef DIAGNOSE_PRINT_ACCESS_H
#define DIAGNOSE_PRINT_ACCESS_H

/* How to get what could not be read: read-only RBAC for a cluster, or more files for --from. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* A fix with no summary if the gaps are not ones that access would fill. */
struct fix access_fix(const struct question *question, gap_list gaps);

#endif
