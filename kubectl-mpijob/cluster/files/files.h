#ifndef PLUGIN_CLUSTER_FILES_FILES_H
#define PLUGIN_CLUSTER_FILES_FILES_H

/* --from: a snapshot out of saved snapshots and whatever `kubectl get` printed. */

#include "core/base/failure.h"
#include "kubectl-mpijob/cluster/files/intake.h"

/* Objects that need a namespace and name none go in `namespace`. */
bool files_read(string_list paths, const char *namespace, struct intake *intake,
                struct failure *failure);

#endif
