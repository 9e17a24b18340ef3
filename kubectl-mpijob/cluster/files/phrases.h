#ifndef PLUGIN_CLUSTER_FILES_PHRASES_H
#define PLUGIN_CLUSTER_FILES_PHRASES_H

/* The allow-list of --save for messages: the wording of Kubernetes, the operators and schedulers.
 */

#include "core/base/map.h"

/*
 * The known phrases of the message, with REDACTED for each stretch between them. `names` has a key
 * for each name that the saved file holds anyway.
 */
const char *known_phrases(struct arena *arena, const struct map *names, const char *message);

#endif
