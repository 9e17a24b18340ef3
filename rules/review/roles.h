#ifndef RULES_REVIEW_ROLES_H
#define RULES_REVIEW_ROLES_H

/* Where the manifest under review states its roles, and what they ask for. */

#include "rules/review/rule.h"

/* review_role_node for a loop over the roles, where it would search a list again for each. */
const struct node *next_role_node(const struct review *review, const struct role *role,
                                  const struct node *previous);
/* False where a mistake that is reported elsewhere may hide some pods. */
bool pod_count_is_known(const struct review *review);
/* Where the role asks for the resource, else its count. NULL picks the role that asks for most. */
const struct node *demand_node(const struct review *review, const struct role *role,
                               const char *resource);

#endif
