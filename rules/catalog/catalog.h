#ifndef RULES_CATALOG_CATALOG_H
#define RULES_CATALOG_CATALOG_H

/* Every rule, and the order in which the checks run. */

#include "core/objects/kubernetes_objects.h"
#include "rules/review/rule.h"

typedef LIST(const struct rule *) rule_list;

/* Sorted by stage, then id. */
rule_list catalog_rules(struct arena *arena);
const struct rule *catalog_find(const char *id);

const struct survey *survey_make(struct arena *arena, const struct setting *setting);
/* Whether the ConfigMap configures a system that has rules. */
bool survey_reads(const struct config_map *map);

/* A review of the object, decoded and with no findings yet. */
struct review review_begin(struct arena *arena, const struct setting *setting,
                           const struct node *root);
/* Runs the checks of every stage after apply. What the schema walk marked as flawed is skipped. */
void review_later_stages(struct review *review);
/* Only the last of those. */
void review_launch(struct review *review);

#endif
