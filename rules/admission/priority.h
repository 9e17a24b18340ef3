#ifndef RULES_ADMISSION_PRIORITY_H
#define RULES_ADMISSION_PRIORITY_H

/* The priority that the API server gives a new pod. */

#include "core/objects/kubernetes_objects.h"
#include "core/objects/snapshot.h"

/* The class's value; else the global default's, else 0. */
int64_t priority_of_class(const struct snapshot *snapshot, const char *name);
/* Whether that class, or else the global default, has preemptionPolicy: Never. */
bool class_never_preempts(const struct snapshot *snapshot, const char *name);

typedef LIST(const struct priority_class *) priority_class_list;

/* The classes that let a job evict a pod of that priority, the lowest first. None of the system's.
 */
priority_class_list classes_above(struct arena *arena, const struct snapshot *snapshot,
                                  int64_t priority);
/* The same, of Kueue's WorkloadPriorityClasses. */
priority_class_list workload_classes_above(struct arena *arena, const struct snapshot *snapshot,
                                           int64_t priority);
/* Whether a pod that waits, or one that a user may submit, outranks some pod on a node. */
bool preemption_is_in_play(struct arena *arena, const struct snapshot *snapshot);

#endif
