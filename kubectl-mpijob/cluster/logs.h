#ifndef PLUGIN_CLUSTER_LOGS_H
#define PLUGIN_CLUSTER_LOGS_H

/* The pod log API. */

#include "kubectl-mpijob/cluster/fetch.h"

/*
 * Reads the tails of the subject's logs, unless the snapshot has some, and then the objects that
 * their fault makes worth reading. A log that cannot be read is recorded as that.
 */
bool logs_read(struct fetch *fetch, const struct object *subject);

#endif
