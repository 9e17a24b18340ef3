#ifndef DIAGNOSE_REQUEST_H
#define DIAGNOSE_REQUEST_H

/* From flags and an operand to a question and its subjects, for diagnose and explain alike. */

#include "kubectl-mpijob/cluster/source.h"
#include "kubectl-mpijob/diagnose/question.h"

extern const struct option model_options[]; /* --release, --scheduler-config, --with */

struct request {
	const struct arguments *arguments;
	struct source *source;
	const char *target;    /* NAME or KIND/NAME, or NULL */
	const char *namespace; /* NULL for all */
	bool needs_cluster;    /* read everything, even for a job that runs */
};

/* Reads a new snapshot, and lays --with and -f over it. `subjects` gets the target or the jobs of
 * -f. */
bool request_ask(struct arena *arena, const struct request *request, struct question *question,
                 object_list *subjects, struct failure *failure);

#endif
