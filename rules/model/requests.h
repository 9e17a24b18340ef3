#ifndef RULES_MODEL_REQUESTS_H
#define RULES_MODEL_REQUESTS_H

/* What a job's templates request, added up. */

#include "core/jobs/job.h"

/* Pods that request the same. */
struct request_batch {
	resources each;
	int64_t pods;
};
typedef LIST(struct request_batch) request_batches;

/* A batch for each role, as its template is written. */
request_batches job_requests(struct arena *arena, const struct job *job);
resources total_demand(struct arena *arena, request_batches batches);
resources job_demand(struct arena *arena, const struct job *job);
/* For each resource, the least that any `size` of the pods request together. */
resources least_demand(struct arena *arena, request_batches batches, int64_t size);
int64_t sum_of_role_minimums(const struct job *job);
/* Requests, or with `limits_fill_gaps` false the limits only of a container with no requests. */
resources containers_share(struct arena *arena, const struct pod_spec *spec, bool limits_fill_gaps);

#endif
