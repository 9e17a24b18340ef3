#ifndef RULES_VOLCANO_GANG_H
#define RULES_VOLCANO_GANG_H

/* The gang plugin: whether a group has the pods that it needs, and whether enough are placed. */

#include "rules/volcano/subgroups.h"
#include "rules/volcano/usage.h"

struct gang_shortfall {
	enum { GANG_IS_WHOLE, GANG_LACKS_PODS, GANG_LACKS_ROLE, GANG_LACKS_SUBGROUPS } reason;
	const char *name; /* of the role or the subgroup policy */
	int64_t has, needs;
};

/* The sum of a Volcano Job's task minimums, if its minAvailable is lower and so voids them; else 0.
 */
int64_t ignored_task_minimums(const struct job *job);
/* The same for a group's minTaskMember and minMember. */
int64_t ignored_role_minimums(const struct pod_group *group);
/* The key that minTaskMember knows the pod by, or NULL. */
const char *task_role_key(const struct task *task);
/* What keeps the group from being valid. Volcano skips such a group without a word. */
struct gang_shortfall gang_invalidity(struct volcano_scheduler *scheduler, const struct gang *gang);
bool gang_is_ready(struct volcano_scheduler *scheduler, const struct gang *gang);
/* The same, whether or not the plugin is asked. */
bool gang_is_whole(struct volcano_scheduler *scheduler, const struct gang *gang);
bool subgroup_is_ready(struct volcano_scheduler *scheduler, const struct gang *gang,
                       const struct subgroup *subgroup);
/* Whether it would be ready with the pods that have been promised room, so that evictions stand. */
bool gang_is_promised(struct volcano_scheduler *scheduler, const struct gang *gang);
/* Whether an action would evict for it, given how many of its pods have a node or a promise. */
bool gang_is_starving(const struct volcano_scheduler *scheduler, const struct gang *gang,
                      int64_t with_nodes);

enum { NO_INDEX = -1 };

int64_t task_priority(const struct task *task);
/* The number that ends its name. */
int64_t task_index(const struct task *task);
bool task_is_nominated(const struct task *task);
struct vector tasks_demand(task_list tasks);
/* Sorts in place, as the scheduler takes pods one by one. */
task_list tasks_by_index(struct arena *arena, task_list tasks);
task_list pending_among(struct arena *arena, struct volcano_scheduler *scheduler, task_list tasks);
/* Its pods that Volcano may place now, in the order that it tries them. */
task_list gang_pending_tasks(struct arena *arena, struct volcano_scheduler *scheduler,
                             const struct gang *gang);
/* The smallest pending pods that would make it ready; all of them if it is ready already. */
task_list gang_needed_tasks(struct arena *arena, struct volcano_scheduler *scheduler,
                            const struct gang *gang);

#endif
