#ifndef RULES_VOLCANO_GANG_H
#define RULES_VOLCANO_GANG_H

/* The gang plugin: whether a group has the pods that it needs, and whether enough are placed. */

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
/* Its pods that Volcano may place now, in the order that it tries them. */
task_list gang_pending_tasks(struct arena *arena, struct volcano_scheduler *scheduler,
                             const struct gang *gang);
/* The smallest pending pods that would make it ready; all of them if it is ready already. */
task_list gang_needed_tasks(struct arena *arena, struct volcano_scheduler *scheduler,
                            const struct gang *gang);

#endif
