#ifndef DIAGNOSE_SCHEDULER_PLUGINS_H
#define DIAGNOSE_SCHEDULER_PLUGINS_H

/* Puts into words what scheduler-plugins refuses, for pods of one scheduler and one group. */

#include "kubectl-mpijob/diagnose/inquiry.h"

void examine_elastic_quota(struct inquiry *inquiry, task_list pending);
void examine_group_label(struct inquiry *inquiry, const struct task *task);
/* Lists what the plugins need of the pod's namespace, and was not read. */
void doubt_scheduler_plugins(struct inquiry *inquiry, const struct task *task);

#endif
