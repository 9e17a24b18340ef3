#include "rules/pod/rules.h"

const struct rule *const *const pod_rule_sets[] = {NULL};

void check_pods(struct review *review)
{
	(void)review;
}
