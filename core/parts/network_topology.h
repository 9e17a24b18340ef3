#ifndef CORE_PARTS_NETWORK_TOPOLOGY_H
#define CORE_PARTS_NETWORK_TOPOLOGY_H

/* How close together Volcano is to keep some pods. */

#include "core/parts/labels.h"

/* On a pod that Volcano's controller makes a group for. */
#define TOPOLOGY_MODE_ANNOTATION "volcano.sh/network-topology-mode"
#define TOPOLOGY_TIER_ANNOTATION "volcano.sh/network-topology-highest-tier"

enum { NO_TIER = -1 };

struct network_topology {
	int64_t tier;          /* the highest allowed, or NO_TIER */
	const char *tier_name; /* or NULL */
	int64_t is_soft;
};

/* A Volcano task's partitionPolicy. */
struct partitions {
	int64_t size, minimum;
	const struct network_topology *topology;
};

/* Each reads its field of `owner`, and gives NULL if that is absent. */
const struct network_topology *decode_network_topology(struct decoder *decoder,
                                                       const struct node *owner);
const struct partitions *decode_partitions(struct decoder *decoder, const struct node *owner);

#endif
