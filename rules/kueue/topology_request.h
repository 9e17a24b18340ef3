#ifndef RULES_KUEUE_TOPOLOGY_REQUEST_H
#define RULES_KUEUE_TOPOLOGY_REQUEST_H

/* What a pod template's annotations ask of Kueue's topology-aware scheduling. */

#include "core/objects/kueue_objects.h"

enum topology_mode { TOPOLOGY_UNCONSTRAINED, TOPOLOGY_PREFERRED, TOPOLOGY_REQUIRED };

/* The pods go in groups of `size`, each within one domain of the level. */
struct slicing {
	const char *level;
	int64_t size;
};

struct topology_request {
	enum topology_mode mode;
	const char *level;             /* NULL if it is unconstrained */
	LIST(struct slicing) slicings; /* each subdivides the one before */
	const char *group;             /* that joins a launcher to its workers, or NULL */
};

/* NULL if the template asks for nothing. */
const struct topology_request *topology_request_of(struct arena *arena, const struct role *role,
                                                   bool reads_layers);
/* Whether both, which may be NULL, name one pod set group. */
bool are_grouped(const struct topology_request *a, const struct topology_request *b);
/* The level's place from the top, or the number of levels if it is not one. */
size_t level_index(const struct topology *topology, const char *level);
/* A level that the request names and the topology lacks, or NULL. */
const char *missing_level(const struct topology_request *request, const struct topology *topology);
/* A level of its slices that is not below the one before, or NULL. */
const char *misplaced_slice_level(const struct topology_request *request,
                                  const struct topology *topology);

#endif
