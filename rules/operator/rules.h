#ifndef RULES_OPERATOR_RULES_H
#define RULES_OPERATOR_RULES_H

#include "rules/rule.h"

extern const struct rule *const *const operator_rule_sets[];

void check_operator(struct review *review);

#endif
