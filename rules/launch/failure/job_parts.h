#ifndef RULES_LAUNCH_FAILURE_JOB_PARTS_H
#define RULES_LAUNCH_FAILURE_JOB_PARTS_H

/* The pods, roles and containers that take part in a launch. Each may be NULL. */

#include "rules/model/world.h"

/* The launcher; else the role that holds rank 0. */
const struct role *leading_role(const struct job *job);
/* Whether its pods run ranks, as a launcher's does not. */
bool role_runs_ranks(const struct job *job, const struct role *role);
/* The role that has the most pods running ranks. */
const struct role *working_role(const struct job *job);
/* The launcher's newest pod, or that of rank 0. */
const struct task *leading_task(const struct job_state *job_state);
/* By a host's name or address. */
const struct task *task_of_host(const struct job_state *job_state, const char *host);
/* The index of the container that runs the job's program. */
size_t main_container(const struct job *job, const struct pod_spec *spec);
/* From the job's manifest, which is `root`. */
const struct node *role_pod(struct arena *arena, const struct node *root, const struct role *role);
const struct node *role_container(struct arena *arena, const struct job *job,
                                  const struct node *root, const struct role *role);
bool task_is_launcher(const struct task *task);
bool pod_is_unready(const struct pod *pod);

#endif
