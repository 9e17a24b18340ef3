#ifndef PLUGIN_CLUSTER_CLAIMS_H
#define PLUGIN_CLUSTER_CLAIMS_H

/* The kinds that only a job with volumes or devices calls for. */

#include "kubectl-mpijob/cluster/fetch.h"

/* Starts their lists, if the work that is asked about has yet to start and uses them. */
void read_for_claims(struct fetch *fetch, bool everywhere);

#endif
