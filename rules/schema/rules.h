#ifndef RULES_SCHEMA_RULES_H
#define RULES_SCHEMA_RULES_H

/* The apply stage: what kubectl and the API server refuse. */

#include "rules/review/rule.h"
#include "rules/schema/table.h"

extern const struct rule *const *const schema_rule_sets[];

/* Of whole files, which the linter reports itself. */
extern const struct rule rule_invalid_yaml, rule_limit_exceeded, rule_repeated_key,
	rule_unread_document, rule_unknown_ignore, rule_invisible_character;

/*
 * Checks the object as `kubectl create` would, before review_later_stages. Pass builtin_tables().
 * Returns false, with no finding, for a kind that has no table and resembles none. When the kind or
 * apiVersion is refused, it clears the review's object, so that the later stages stay silent.
 */
bool check_schema(struct review *review, const struct tables *tables);
/* The member, or else one that misspells its key, as ApiVersion and Kind do. */
const struct node *member_meant(const struct node *root, const char *key);

#endif
