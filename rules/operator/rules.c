#include "rules/operator/rules.h"

const struct rule *const *const operator_rule_sets[] = {NULL};

void check_operator(struct review *review)
{
	(void)review;
}
