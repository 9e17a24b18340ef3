#ifndef RULES_POD_RULES_H
#define RULES_POD_RULES_H

#include "rules/review/rule.h"

extern const struct rule *const *const pod_rule_sets[];

void check_pods(struct review *review);

#endif
