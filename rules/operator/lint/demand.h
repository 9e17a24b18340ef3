#ifndef RULES_OPERATOR_LINT_DEMAND_H
#define RULES_OPERATOR_LINT_DEMAND_H

/* What the job under review asks of its queue, and where its manifest says so. */

#include "rules/review/rule.h"

/* review_role_node for a loop over the roles, where it would search a list again for each. */
const struct node *next_role_node(const struct review *review, const struct role *role,
                                  const struct node *previous);
/* False where a mistake that is reported elsewhere may hide some pods. */
bool pod_count_is_known(const struct review *review);
/* For what fails only under gang scheduling: an error if that is surely on, else a warning. */
enum severity gang_severity(struct review *review);
/* The string that names the job's Volcano queue, or NULL. */
const struct node *queue_node(const struct review *review);

/* How many pods must start together. */
int64_t gang_size(const struct job *job);
/* What all the pods request. */
resources job_demand(struct arena *arena, const struct job *job);
/* For each resource, the least that any `size` of the pods request together. */
resources least_demand(struct arena *arena, const struct job *job, int64_t size);
/* Where the role asks for the resource, else its count. NULL picks the role that asks for most. */
const struct node *demand_node(const struct review *review, const struct role *role,
                               const char *resource);

#endif
