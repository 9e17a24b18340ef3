#include "rules/launch/rules.h"

#include "rules/launch/launch.h"

const struct rule *const *const launch_rule_sets[] = {rank_rules, option_rules, ssh_rules,
                                                      role_rules, NULL};

void check_launch(struct review *review)
{
	struct launch launch;
	if (!launch_read(review, &launch) || !check_container_order(&launch))
		return;
	check_ranks(&launch);
	check_options(&launch);
	check_ssh(&launch);
	check_roles(&launch);
}
