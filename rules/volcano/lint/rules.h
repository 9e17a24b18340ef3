#ifndef RULES_VOLCANO_LINT_RULES_H
#define RULES_VOLCANO_LINT_RULES_H

#include "rules/review/rule.h"

extern const struct rule *const *const volcano_rule_sets[];

void check_volcano(struct review *review);

#endif
