#ifndef RULES_REVIEW_CHOICES_H
#define RULES_REVIEW_CHOICES_H

/* Words that must be one of a few. Every `choices` here is a space-separated list. */

#include "rules/review/rule.h"

/* The one choice that `typed` misspells, or NULL. */
const char *choice_meant(struct arena *arena, const char *typed, const char *choices);
/* "a, b or c" */
const char *choices_text(struct arena *arena, const char *choices);

/* Whether the node is a non-empty string, accepted at apply, that is none of the choices. */
bool is_bad_choice(const struct node *value, const char *choices);
/* Gives the latest finding a hint that names the likely choice, or else all. Returns the former. */
const char *hint_choices(struct review *review, const char *typed, const char *choices);
/* The same, and repairs the finding's value or key when one choice is meant. */
void repair_value(struct review *review, struct finding *finding, const char *choices);
void repair_key(struct review *review, struct finding *finding, const char *choices);

/* Whether the map has no such member, and no member refused at apply may have been meant as it. */
bool surely_lacks(const struct node *map, const char *key);

#endif
