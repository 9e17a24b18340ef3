#ifndef PLUGIN_CLUSTER_DISCOVERY_H
#define PLUGIN_CLUSTER_DISCOVERY_H

#include "kubectl-mpijob/cluster/fetch.h"

/*
 * Sets `served` for each custom kind, unless part of its group cannot be read. This is the first
 * contact with the server, so it is here that a server that does not answer is a failure.
 */
bool discover(struct fetch *fetch);

#endif
