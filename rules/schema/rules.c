#include "rules/schema/rules.h"

const struct rule *const *const schema_rule_sets[] = {NULL};
