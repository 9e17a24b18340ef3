#ifndef PLUGIN_CLUSTER_FILES_CONFIG_FILES_H
#define PLUGIN_CLUSTER_FILES_CONFIG_FILES_H

/* What --save keeps of a ConfigMap: the settings that the models read, in the files that are
 * loaded. */

#include "core/objects/kubernetes_objects.h"
#include "core/objects/snapshot.h"

/* NULL if no component loads the ConfigMap. */
struct node *redact_config_map(struct arena *arena, const struct snapshot *snapshot,
                               const struct config_map *map);

#endif
