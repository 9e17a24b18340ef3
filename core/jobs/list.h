#ifndef CORE_JOBS_LIST_H
#define CORE_JOBS_LIST_H

#include "core/jobs/job_type.h"

/* One line a kind of job, in the order that a bare name is looked up. */
#define JOB_KINDS(X) \
	X(mpijob_v2_type) \
	X(volcano_job_type) \
	X(pytorchjob_type) \
	X(tfjob_type) \
	X(xgboostjob_type) \
	X(paddlejob_type) \
	X(jaxjob_type) \
	X(trainjob_type) \
	X(jobset_type) \
	X(batch_job_type)

#define DECLARE_JOB_TYPE(type) extern const struct job_type type;
JOB_KINDS(DECLARE_JOB_TYPE)

#define NUMBER_JOB_TYPE(type) type##_number,
enum { JOB_KINDS(NUMBER_JOB_TYPE) JOB_KIND_COUNT };

/* By kind. Where a kind has two APIs, this is the preferred one. */
extern const struct job_type *const job_types[JOB_KIND_COUNT];

/* The listed type of that kind, whatever the version; or NULL. */
const struct job_type *job_type_named(const char *api_version, const char *name);
/* That of any type, or NULL. */
const struct added_container *added_container_named(const char *name);
bool release_has_job_type(struct version release, const struct job_type *type);

#endif
