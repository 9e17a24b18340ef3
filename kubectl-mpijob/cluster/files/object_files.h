#ifndef PLUGIN_CLUSTER_FILES_OBJECT_FILES_H
#define PLUGIN_CLUSTER_FILES_OBJECT_FILES_H

/*
 * The files of --from, --with and -f. An object that was passed over because of a slip would count
 * as missing from the cluster, so these fail, and name the slip.
 */

#include "core/document/manifest.h"

/* Fails for text that is not read, or not as it looks. */
bool file_reads_whole(const struct manifest *manifest, const char *path, struct failure *failure);
/* Fails for an object whose kind, apiVersion or name is absent or mistyped. Other kinds pass. */
bool object_is_identified(struct arena *scratch, const struct node *object, const char *path,
                          struct failure *failure);
/* Loads a file that is meant for `kubectl apply`, and fails if that would drop or refuse part of
 * it. */
bool load_file_to_apply(struct arena *arena, const char *path, struct manifest *manifest,
                        struct failure *failure);

#endif
