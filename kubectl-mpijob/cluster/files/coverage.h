#ifndef PLUGIN_CLUSTER_FILES_COVERAGE_H
#define PLUGIN_CLUSTER_FILES_COVERAGE_H

/* The "snapshot" key of a saved file: when the cluster was read, and how much of each kind. */

#include "core/base/failure.h"
#include "core/objects/snapshot.h"

/* Widens what the snapshot covers by what the key says. `path` is for messages. */
bool coverage_read(const struct node *key, const char *path, struct snapshot *snapshot,
                   struct failure *failure);
struct node *coverage_write(struct arena *arena, const struct snapshot *snapshot);

#endif
