#ifndef RULES_OPERATOR_DERIVE_H
#define RULES_OPERATOR_DERIVE_H

/* The PodGroup and the pods that a job's controller would create. */

#include "core/base/release.h"
#include "core/jobs/job.h"
#include "core/objects/snapshot.h"
#include "core/objects/volcano_objects.h"

/*
 * Volcano's PodGroup, with gang scheduling on. `release` is that of job_project(job). The queue
 * is NULL where the controller leaves it to Volcano.
 */
struct pod_group *derive_pod_group(struct arena *arena, const struct snapshot *snapshot,
                                   const struct job *job, struct version release);
/* Its minMember: how many pods must start together. */
int64_t derive_gang_size(const struct job *job, struct version release);
/* The role's template with what the controller and the API server add, LimitRanges aside. */
struct pod_spec *derive_pod_spec(struct arena *arena, const struct snapshot *snapshot,
                                 const struct job *job, const struct role *role);
/* The same with their defaults, as the pod is stored. */
const struct pod_spec *derive_stored_spec(struct arena *arena, const struct snapshot *snapshot,
                                          const struct job *job, const struct role *role);
/* The template's, unless the controller or its webhook mends it for the host's network. */
const char *derive_dns_policy(const struct job *job, const struct role *role,
                              struct version release);
label_set derive_pod_labels(struct arena *arena, const struct job *job, const struct role *role);
/* "worker" for "Worker"; a Volcano task keeps its name. */
const char *derive_role_name(struct arena *arena, const struct job *job, const struct role *role);
#endif
