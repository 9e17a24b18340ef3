#ifndef RULES_REVIEW_REFERENCES_H
#define RULES_REVIEW_REFERENCES_H

/* Names of other objects, and of resources, that are nearly right. */

#include "rules/review/rule.h"

extern rule_set reference_rules;
extern const struct rule near_miss_reference, unknown_resource;

/* Past this many candidates, close names are common and prove nothing. */
enum { MOST_NEAR_CANDIDATES = 200 };

/* Whether one name looks like a slip for the other, rather than its sibling, as team-b is. */
bool is_slip_for(const char *typed, const char *name);
/*
 * Warns if the string names no known object of the kind, but nearly does. A namespaced kind is
 * looked for beside the object under review. Returns whether it warned.
 */
bool check_reference(struct review *review, const struct node *name, enum kind kind);
/* The priority classes that a job or a PodGroup names. */
void check_priority_classes(struct review *review);

/* Warns, with `effect` as the message's end, and returns true if the resource is misspelt. */
bool check_resource_spelling(struct review *review, const struct node *at, const char *name,
                             const char *effect);
/* The names and amounts of a map of resources. Returns whether all looked right. */
bool check_resource_map(struct review *review, const struct node *map, const char *effect);

#endif
