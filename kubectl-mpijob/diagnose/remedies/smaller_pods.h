#ifndef DIAGNOSE_REMEDIES_SMALLER_PODS_H
#define DIAGNOSE_REMEDIES_SMALLER_PODS_H

/* For a pod that is larger than every node. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Each pod asks for `each` of the cause's resource, and the largest node has `most`. */
void propose_smaller_pods(struct findings *findings, struct cause *cause, const struct role *role,
                          double each, double most);

#endif
