#ifndef RULES_POD_PLAUSIBLE_H
#define RULES_POD_PLAUSIBLE_H

/* Resource names and amounts that Kubernetes may take, and that nobody means. */

#include "rules/rule.h"

extern rule_set plausible_rules;

/* The well-known resource that the name misspells, or NULL if it is fine or like none of them. */
const char *resource_meant(const char *name);
/* Warns of `memory: 512m`, `cpu: 4Gi` and the like. A quota's "requests." prefix is understood. */
void check_amount(struct review *review, const char *resource, const struct node *value);

#endif
