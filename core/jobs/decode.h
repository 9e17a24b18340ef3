#ifndef CORE_JOBS_DECODE_H
#define CORE_JOBS_DECODE_H

/* What the job types' decoders and records are made from. */

#include "core/jobs/job.h"

/* The part of `struct kind_info` that is the same for every job. */
#define JOB_KIND_FETCHED(time) \
	.namespaced = true, .size = sizeof(struct job), .decode = decode_job, \
	.keeps_source = job_may_be_edited, .fetch = (time)
#define JOB_KIND JOB_KIND_FETCHED(FETCH_WITH_JOBS)
#define RARE_JOB_KIND JOB_KIND_FETCHED(FETCH_IF_ASKED), .custom = true

/* What --save keeps of a job: these fields of its spec whole, those parts, and its status. */
#define SAVED_JOB(kept, ...) \
	SAVED_OBJECT("", {"spec", SAVED(BLANK_OTHERS, kept, __VA_ARGS__)}, \
	             {"status", &saved_job_status})

extern const struct saved_fields saved_role, saved_job_status;

void decode_job(struct decoder *decoder, const struct node *root, struct object *object);
void decode_job_policy(struct decoder *decoder, const struct node *root, struct job *job);
bool job_may_be_edited(const struct object *job);

int64_t decode_count(const struct node *node, int64_t otherwise);
struct role decode_role(struct decoder *decoder, const struct node *node, const char *name,
                        const char *pointer, int64_t replicas);
/* Roles from a list under `spec`, such as tasks or podSets. */
role_span decode_listed_roles(struct decoder *decoder, const struct node *root, const char *field,
                              const char *count_field, int64_t default_count);
/* From the usual conditions, of which `succeeded` is the type that ends the job well. */
void decode_job_state(struct job *job, const char *succeeded);

#endif
