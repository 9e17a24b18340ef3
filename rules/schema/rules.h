#ifndef RULES_SCHEMA_RULES_H
#define RULES_SCHEMA_RULES_H

#include "rules/rule.h"

extern const struct rule *const *const schema_rule_sets[];

#endif
