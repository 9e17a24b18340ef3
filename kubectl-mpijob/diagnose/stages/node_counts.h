#ifndef DIAGNOSE_STAGES_NODE_COUNTS_H
#define DIAGNOSE_STAGES_NODE_COUNTS_H

/* Puts into words which nodes are eligible for a pod, and why the others are not. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/nodes/refusals.h"

/* "9 nodes → 4 selected → 0 with room for a worker" */
const char *node_counts_text(struct findings *findings, const struct node_refusal *refused);
/* The rule between pods that is in the way. */
const char *blocker_text(struct findings *findings, struct blocker blocker);
struct cause *add_no_match_cause(struct findings *findings, const struct node_refusal *refused);
/* "--node-selector=pool:batch" */
const char *scope_text(struct findings *findings, const struct node_scope *scope);

#endif
