#ifndef DIAGNOSE_REMEDIES_NEW_NODES_H
#define DIAGNOSE_REMEDIES_NEW_NODES_H

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Has the remedy tried with the nodes that an autoscaler would add for the pods that ask for it. */
void suppose_new_nodes(struct findings *findings, struct remedy *remedy, const char *resource);

#endif
