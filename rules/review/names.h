#ifndef RULES_REVIEW_NAMES_H
#define RULES_REVIEW_NAMES_H

/* The syntax of Kubernetes names, labels and label selectors. */

#include "rules/review/rule.h"

/*
 * Each returns NULL for a valid text, or else a constant reason that can follow the quoted text,
 * such as "is longer than 63 characters". NULL counts as empty.
 */
const char *dns_label_fault(const char *text);      /* RFC 1123: containers, volumes, namespaces */
const char *dns_subdomain_fault(const char *text);  /* RFC 1123: most objects */
const char *dns_1035_label_fault(const char *text); /* starts with a letter: Services */
const char *qualified_name_fault(const char *text); /* label keys and resource names */
const char *label_value_fault(const char *text);

/* A valid DNS label that resembles the text, or NULL if nothing of it is left. */
const char *dns_label_like(struct arena *arena, const char *text);

/* For callers that would rather not format an `owner` for nothing. */
bool label_map_is_valid(const struct node *map);

/*
 * These report under the caller's rule, with hints, and return whether all was valid. `owner` ends
 * the phrase "label key 'x' in ...", such as "the nodeSelector of Worker". Absent maps are valid,
 * and values of the wrong type are left to the schema.
 */
bool check_label_entry(struct review *review, const struct rule *rule, const struct node *entry,
                       const char *owner);
bool check_label_map(struct review *review, const struct rule *rule, const struct node *map,
                     const char *owner);
/* matchLabels and matchExpressions. */
bool check_label_selector(struct review *review, const struct rule *rule, const struct node *map,
                          const char *owner);
/* The key, operator and number of values in one item of matchExpressions. */
bool check_requirement(struct review *review, const struct rule *rule, const struct node *item,
                       const char *operators, const char *owner);
bool check_requirement_values(struct review *review, const struct rule *rule,
                              const struct node *item, const char *owner);

#endif
