#ifndef RULES_VOLCANO_USAGE_H
#define RULES_VOLCANO_USAGE_H

/* What one pod and one group add to a queue's sums, as each release counts it. */

#include "rules/volcano/installation.h"

struct gang_usage {
	struct vector allocated, pending;
	struct vector reserved;              /* what it adds to the queue's inqueue */
	struct vector reserved_cluster_wide; /* the same for overcommit */
	struct vector elastic;
};

resources volcano_pod_request(struct arena *arena, const struct volcano_rules *rules,
                              const struct pod_spec *spec);
struct demand volcano_demand(struct volcano_scheduler *scheduler, struct pod_shape *shape);
/* Pods that ask for nothing are left to backfill, which applies no queue test. */
bool task_is_best_effort(struct volcano_scheduler *scheduler, const struct task *task);
/* Unbound pods that name another scheduler are invisible to it. */
bool scheduler_sees_pending(const struct volcano_scheduler *scheduler, const struct task *task);
/* Whether any of Volcano's schedulers sees it. */
bool volcano_sees_pending(const struct world *world, const struct task *task);
/* False for a group of scheduler-plugins, and for one whose pods all go to another scheduler. */
bool gang_is_volcanos(const struct world *world, const struct gang *gang);
const char *gang_queue(struct world *world, const struct gang *gang);
/* minResources, and the same less the pods that wait at a scheduling gate. */
struct vector gang_minimum(struct volcano_scheduler *scheduler, const struct gang *gang);
struct vector gang_ungated_minimum(struct volcano_scheduler *scheduler, const struct gang *gang);
/* Whether it counts in the sums of every scheduler. */
bool gang_is_in_session(const struct gang *gang);
/* What those of the pods use that are on nodes which the scheduler sees. */
struct vector volcano_used_by(struct volcano_scheduler *scheduler, task_list tasks);
struct gang_usage gang_usage(struct volcano_scheduler *scheduler, const struct gang *gang);
/* What Volcano's controller puts in minResources for one such pod. */
resources volcano_pod_minimum(struct arena *arena, const struct pod_spec *spec,
                              struct version volcano);

#endif
