#ifndef RULES_REVIEW_PLAUSIBLE_H
#define RULES_REVIEW_PLAUSIBLE_H

/* Resource names and amounts that Kubernetes may take, and that nobody means. */

#include "rules/review/rule.h"

extern rule_set plausible_rules;

/* The well-known resource that the name misspells, or NULL if it is fine or like none of them. */
const char *resource_meant(const char *name);
/* Whether that answer is a guess: a bare "gpu" could be any vendor's, and an "npu" is no cpu. */
bool resource_is_guess(const char *name, const char *meant);
/* Warns of `memory: 512m`, `cpu: 4Gi` and the like. A quota's "requests." prefix is understood. */
void check_amount(struct review *review, const char *resource, const struct node *value);

#endif
