#ifndef EXPLAIN_RULE_H
#define EXPLAIN_RULE_H

/* Offline explanations of the lint rules, on standard output. catalog_find gives a rule by id. */

#include "rules/review/rule.h"

/* As JSON: {"rules": [...]}, with one rule or all of them. */
void explain_rule(struct arena *arena, const struct rule *rule, bool as_json);
void explain_rule_list(struct arena *arena, bool as_json);

#endif
