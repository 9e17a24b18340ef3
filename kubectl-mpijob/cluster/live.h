#ifndef PLUGIN_CLUSTER_LIVE_H
#define PLUGIN_CLUSTER_LIVE_H

/* What is asked of a live cluster, at each depth. deploy/rbac.yaml grants exactly this. */

#include "kubectl-mpijob/cluster/fetch.h"
#include "kubectl-mpijob/cluster/source.h"

/* Reads for the snapshot's namespace, or with `everywhere` for all. Discovery must have run. */
bool live_read(struct fetch *fetch, enum depth depth, bool everywhere);

#endif
