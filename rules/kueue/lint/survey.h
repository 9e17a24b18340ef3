#ifndef RULES_KUEUE_LINT_SURVEY_H
#define RULES_KUEUE_LINT_SURVEY_H

/* What Kueue's rules look up among the known objects. */

#include "rules/kueue/quota.h"
#include "rules/review/known.h"

/* Ambiguous objects are left out of all but `local_queues`. */
struct kueue_survey {
	struct map local_queues; /* by name: one of them, in any namespace */
	struct map cohorts;      /* by name: an object_list of the members */
	string_list cohort_names;
	/* Has the cell of every ClusterQueue's quota, so threads only read it. NULL if too large. */
	const struct quota_tree *quota_tree;
	const struct node *config; /* NULL unless exactly one is known */
};

const struct kueue_survey *kueue_survey_make(struct arena *arena, const struct setting *setting);
/* The setting's, or else a new one. */
const struct kueue_survey *kueue_survey(struct review *review);

bool is_kueue_config(const struct label *entry);

#endif
