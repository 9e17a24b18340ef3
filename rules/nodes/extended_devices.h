#ifndef RULES_NODES_EXTENDED_DEVICES_H
#define RULES_NODES_EXTENDED_DEVICES_H

/* Resources that a pod asks for in the ordinary way, and that a DeviceClass's devices can supply.
 */

#include "core/objects/snapshot.h"

/* Whether some class could stand behind a resource of that name. */
bool may_be_backed_by_class(const char *resource);
/* The class that does, or NULL. Takes NULL. */
const struct object *class_backing(const struct snapshot *snapshot, const char *resource);

#endif
