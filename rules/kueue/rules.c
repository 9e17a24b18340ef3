#include "rules/kueue/rules.h"

const struct rule *const *const kueue_rule_sets[] = {NULL};

void check_kueue(struct review *review)
{
	(void)review;
}
