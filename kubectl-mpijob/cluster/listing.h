#ifndef PLUGIN_CLUSTER_LISTING_H
#define PLUGIN_CLUSTER_LISTING_H

/* One kind's list, page by page. Only a list read to its end widens the kind's extent. */

#include "kubectl-mpijob/cluster/fetch.h"

/*
 * Requests what the snapshot lacks of the kind, to that extent, unless that has failed before.
 * If the whole cluster's list cannot be read, the snapshot's namespace is tried.
 * `labels` is a selector, or NULL for every object.
 */
void listing_start(struct fetch *fetch, enum kind kind, enum extent extent, const char *labels);

#endif
