#ifndef PLUGIN_CLUSTER_FILES_SAVE_H
#define PLUGIN_CLUSTER_FILES_SAVE_H

/* --save: the snapshot as a List that --from reads back. */

#include "kubectl-mpijob/cli/options.h"
#include "kubectl-mpijob/cluster/files/intake.h"

/* Refuses a --save that would replace one of the command's inputs, or mix with its answer. */
bool save_path_is_safe(const struct arguments *arguments, struct failure *failure);
/* The intake must have kept copies. */
bool save_snapshot(const struct intake *intake, const char *path, struct failure *failure);

#endif
