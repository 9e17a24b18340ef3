#ifndef DIAGNOSE_STAGES_VOLCANO_TOPOLOGY_H
#define DIAGNOSE_STAGES_VOLCANO_TOPOLOGY_H

/* A group's networkTopology: where it holds the job back, and where it does nothing. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* `fits_cluster`: the nodes as a whole have room. False if it adds a cause. */
bool examine_network(struct findings *findings, const struct gang *gang, bool fits_cluster);
void warn_of_ignored_topology(struct findings *findings, const struct gang *gang);

#endif
