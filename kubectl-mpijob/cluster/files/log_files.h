#ifndef PLUGIN_CLUSTER_FILES_LOG_FILES_H
#define PLUGIN_CLUSTER_FILES_LOG_FILES_H

/* The logs of --log. */

#include "core/base/failure.h"
#include "core/objects/snapshot.h"

/* Each path is a file, a folder of them, or "-". */
bool log_files_read(struct arena *arena, string_list paths, pod_log_list *logs,
                    struct failure *failure);

#endif
