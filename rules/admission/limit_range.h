#ifndef RULES_ADMISSION_LIMIT_RANGE_H
#define RULES_ADMISSION_LIMIT_RANGE_H

/* What a namespace's LimitRanges add to a pod, and what they refuse. Ambiguous ones do neither. */

#include "core/objects/kubernetes_objects.h"
#include "core/objects/snapshot.h"

/* Who applies the LimitRanges. */
enum limit_reader {
	/* A container's own limit stands in for its missing request before any default does. */
	LIMITS_BY_API_SERVER,
	/* Defaults come first, ratios are not checked, and a missing amount breaks no bound. */
	LIMITS_BY_KUEUE,
};

/* The spec with default requests and limits filled in: `spec` itself if there are none. */
const struct pod_spec *limit_range_defaulted(struct arena *arena, const struct snapshot *snapshot,
                                             const char *namespace, const struct pod_spec *spec,
                                             enum limit_reader reader);

/* The LimitRange that gives the pod a request of a resource that it does not name, or NULL. */
const struct limit_range *limit_range_adding(struct arena *arena, const struct snapshot *snapshot,
                                             const char *namespace, const struct pod_spec *spec,
                                             const char *resource);

struct limit_breach {
	const struct limit_range *range;
	const char *container; /* its name; NULL if the pod as a whole breaks the bound */
	const char *resource;
	bool in_limits;      /* rather than in requests */
	const char *problem; /* "has a cpu limit of 8, above the maximum of 4" */
	const char *remedy;  /* "set the cpu limit to at most 4" */
};

/* The first bound that the spec breaks, or NULL. It must have its defaults already. */
const struct limit_breach *limit_range_breach(struct arena *arena, const struct snapshot *snapshot,
                                              const char *namespace, const struct pod_spec *spec,
                                              enum limit_reader reader);

#endif
