#ifndef PLUGIN_CLUSTER_FILES_INTAKE_H
#define PLUGIN_CLUSTER_FILES_INTAKE_H

/* The one way into a snapshot, for objects from files and from a cluster alike. */

#include "core/objects/snapshot.h"

struct intake {
	struct snapshot *snapshot;
	bool keeps_copies; /* for --save */
	struct map copies; /* redacted JSON by object, in the snapshot's arena */
};

/* Masks credentials in the node's messages first. NULL for a kind that snapshots do not hold. */
const struct object *intake_add(struct intake *intake, struct node *node, struct arena *scratch);

#endif
