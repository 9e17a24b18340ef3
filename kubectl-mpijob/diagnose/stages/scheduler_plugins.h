#ifndef DIAGNOSE_STAGES_SCHEDULER_PLUGINS_H
#define DIAGNOSE_STAGES_SCHEDULER_PLUGINS_H

/* Puts into words what scheduler-plugins refuses, for pods of one scheduler and one group. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

void examine_elastic_quota(struct findings *findings, task_list pending);
void examine_group_label(struct findings *findings, const struct task *task);

#endif
