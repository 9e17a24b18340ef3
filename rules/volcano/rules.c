#include "rules/volcano/rules.h"

const struct rule *const *const volcano_rule_sets[] = {NULL};

void check_volcano(struct review *review)
{
	(void)review;
}
