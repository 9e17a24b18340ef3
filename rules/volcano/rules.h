#ifndef RULES_VOLCANO_RULES_H
#define RULES_VOLCANO_RULES_H

#include "rules/rule.h"

extern const struct rule *const *const volcano_rule_sets[];

void check_volcano(struct review *review);

#endif
