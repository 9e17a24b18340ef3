#ifndef RULES_LAUNCH_RULES_H
#define RULES_LAUNCH_RULES_H

#include "rules/review/rule.h"

extern const struct rule *const *const launch_rule_sets[];

void check_launch(struct review *review);

#endif
