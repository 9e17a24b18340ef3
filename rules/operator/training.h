#ifndef RULES_OPERATOR_TRAINING_H
#define RULES_OPERATOR_TRAINING_H

/* What training-operator asks of each kind of job, beyond what the job type says. */

#include "core/objects/component.h"
#include "rules/review/rule.h"

/* A value that the operator gives every container, in the place of any that the template has. */
struct given_variable {
	const char *value;       /* NULL if the operator leaves the variable alone */
	const struct node *node; /* the field that it comes from, or NULL */
};

struct training_kind {
	enum component predecessor; /* an older operator that serves the same kind in its own way */
	bool lacks_webhook;
	bool needs_written_counts; /* the older releases crash without one */
	bool has_top_clean_policy; /* spec.cleanPodPolicy, beside that of runPolicy */
	/* The releases whose webhook wants the single role's count written out, and others above 0. */
	const char *wants_written_count, *wants_positive_counts;
	void (*check_spec)(struct review *review);
	struct given_variable (*variable)(const struct review *review, const char *name);
};

/* All zero for a job of another controller. */
const struct training_kind *training_kind(const struct job *job);
/* NULL if the role gets none, or if the known operator has a template of its own for it. */
const struct added_container *added_container(const struct snapshot *known, const struct job *job,
                                              const struct role *role);
struct given_variable given_variable(const struct review *review, const char *name);

#endif
