#ifndef RULES_OPERATOR_TRAINING_H
#define RULES_OPERATOR_TRAINING_H

/* What training-operator asks of each kind of job, and adds to its pods. */

#include "core/objects/component.h"
#include "rules/review/rule.h"

/* An init container that the operator puts after a role's own. */
struct added_container {
	const char *role;
	const char *beside_role; /* it is added only if the job has this role too; or NULL */
	struct container container;
	const char *template_flag, *template_file; /* through which an administrator replaces it */
	const char *way_out;                       /* the kind of job to use instead */
};

/* A value that the operator gives every container, in the place of any that the template has. */
struct given_variable {
	const char *value;       /* NULL if the operator leaves the variable alone */
	const struct node *node; /* the field that it comes from, or NULL */
};

struct training_kind {
	enum component predecessor; /* an older operator that serves the same kind in its own way */
	const char *rival_roles;    /* of which a job may have only one */
	/* The releases whose webhook wants the single role's count written out, and others above 0. */
	const char *wants_written_count, *wants_positive_counts;
	struct added_container added;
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
