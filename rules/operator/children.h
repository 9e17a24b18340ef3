#ifndef RULES_OPERATOR_CHILDREN_H
#define RULES_OPERATOR_CHILDREN_H

/* What can keep a controller from creating a job's objects: a dead webhook, or a name in use. */

#include "rules/operator/reconcile.h"

/* The write of the job itself that is still to come: its creation, or Kueue's resuming it. */
struct hold check_job_write(struct world *world, const struct job_state *job_state,
                            const char *operation);
/* The Service, group and launcher Job, which come before any pod. */
struct hold check_first_children(struct world *world, const struct job_state *job_state);
struct hold check_role_pods(struct world *world, const struct job_state *job_state,
                            const struct task *model);

#endif
