#ifndef RULES_OPERATOR_LINT_RULES_H
#define RULES_OPERATOR_LINT_RULES_H

#include "rules/review/rule.h"

extern const struct rule *const *const operator_rule_sets[];

void check_operator(struct review *review);

#endif
