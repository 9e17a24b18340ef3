#ifndef RULES_VOLCANO_SUBGROUPS_H
#define RULES_VOLCANO_SUBGROUPS_H

/* The parts that subGroupPolicy cuts a group into. */

#include "rules/volcano/scheduler.h"

struct subgroup {
	const struct subgroup_policy *policy; /* NULL for the pods that no policy claims */
	const struct network_topology *topology;
	int64_t minimum;
	task_list tasks;
};
typedef LIST(struct subgroup *) subgroup_list;

bool gang_has_subgroups(const struct volcano_scheduler *scheduler, const struct gang *gang);
/* Those that the group cannot do without come first. A group with no policy is one subgroup. */
subgroup_list gang_subgroups(const struct volcano_scheduler *scheduler, const struct gang *gang);

#endif
