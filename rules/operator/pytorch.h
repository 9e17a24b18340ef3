#ifndef RULES_OPERATOR_PYTORCH_H
#define RULES_OPERATOR_PYTORCH_H

/* A PyTorchJob's elasticPolicy and nprocPerNode: what is refused, and what torchrun is told. */

#include "rules/operator/training.h"

extern const struct rule bad_elastic_policy;
extern rule_set pytorch_rules;

void check_elastic_policy(struct review *review);
struct given_variable pytorch_variable(const struct review *review, const char *name);

#endif
