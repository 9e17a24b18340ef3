#ifndef RULES_KUEUE_LINT_RULES_H
#define RULES_KUEUE_LINT_RULES_H

#include "rules/review/rule.h"

extern const struct rule *const *const kueue_rule_sets[];

void check_kueue(struct review *review);

#endif
