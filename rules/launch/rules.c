#include "rules/launch/rules.h"

const struct rule *const *const launch_rule_sets[] = {NULL};

void check_launch(struct review *review)
{
	(void)review;
}
