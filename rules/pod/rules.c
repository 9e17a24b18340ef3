#include "rules/pod/rules.h"

#include "rules/pod/plausible.h"

const struct rule *const *const pod_rule_sets[] = {plausible_rules, NULL};

void check_pods(struct review *review)
{
	(void)review;
}
