#ifndef RULES_MODEL_REQUESTS_H
#define RULES_MODEL_REQUESTS_H

/* What a job's templates request, added up. */

#include "core/jobs/job.h"

/* What all the pods request. */
resources job_demand(struct arena *arena, const struct job *job);
/* For each resource, the least that any `size` of the pods request together. */
resources least_demand(struct arena *arena, const struct job *job, int64_t size);
/* Requests, or with `limits_fill_gaps` false the limits only of a container with no requests. */
resources containers_share(struct arena *arena, const struct pod_spec *spec, bool limits_fill_gaps);

#endif
