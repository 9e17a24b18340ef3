#ifndef RULES_OPERATOR_FLAWS_H
#define RULES_OPERATOR_FLAWS_H

/* What the lint rules say of a job in the cluster, since the event that refused it expires. */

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

#endif
