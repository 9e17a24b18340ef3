#ifndef CORE_JOBS_ADDITIONS_H
#define CORE_JOBS_ADDITIONS_H

/* The volumes that a job's controller adds to a role's pods. `root` is the job's manifest. */

#include "core/jobs/job.h"

bool job_adds_volume(const struct job *job, const struct node *root, const struct role *role,
                     const char *name);
/* The one that it mounts at that path in the pod's first container, or in a later one; or NULL. */
const struct added_volume *job_mount_at(const struct job *job, const struct node *root,
                                        const struct role *role, bool is_first, const char *path);

#endif
