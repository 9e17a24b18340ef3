#ifndef RULES_OPERATOR_FLAWS_H
#define RULES_OPERATOR_FLAWS_H

/* The lint rules, run again on a job in the cluster, since the event that refused it expires. */

#include "rules/operator/installation.h"

struct flaw {
	const char *rule; /* NULL if there is no such flaw */
	const char *message, *hint;
	enum lint_stage stage;
	const char *pointer; /* JSON pointer to the field */
};

typedef LIST(struct flaw) flaw_list;

struct job_flaws {
	struct flaw refusal;     /* the job as a whole is refused */
	struct flaw pod_refusal; /* its pods are */
	flaw_list at_launch;
};

const struct job_flaws *job_flaws(struct world *world, const struct job *job);
/* The value of SAVED_FLAWS_ANNOTATION for the job, which may be empty. */
const char *saved_launch_rules(struct arena *arena, const struct snapshot *known,
                               const struct job *job);
/* The first error that the API server or a webhook would raise against the object as written. */
struct flaw admission_flaw(struct arena *arena, const struct snapshot *known,
                           const struct releases *releases, const struct node *root);

#endif
