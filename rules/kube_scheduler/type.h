#ifndef RULES_KUBE_SCHEDULER_TYPE_H
#define RULES_KUBE_SCHEDULER_TYPE_H

/* kube-scheduler with scheduler-plugins. It also stands in for names that no other type knows. */

#include "rules/model/scheduler.h"

extern const struct scheduler_type kube_scheduler_type;

#endif
