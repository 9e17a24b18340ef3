#ifndef DIAGNOSE_ARGUMENTS_H
#define DIAGNOSE_ARGUMENTS_H

/* From flags and an operand to a question and its subjects, for diagnose and explain alike. */

#include "kubectl-mpijob/cluster/source.h"
#include "kubectl-mpijob/diagnose/filter.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

extern const struct option model_options[]; /* --release, --scheduler-config, --with, --drain */

/* A command's own flags, and those of every command that asks about a cluster. */
#define QUESTION_OPTION_GROUPS(own) \
	((const struct option_group[]){{"Flags", own}, \
	                               {"Snapshots", source_options}, \
	                               {"The model", model_options}, \
	                               {"Connection, as in kubectl", connection_options}, \
	                               {0}})

struct question_arguments {
	const struct arguments *arguments;
	struct source *source;
	const char *target;    /* NAME or KIND/NAME, or NULL */
	const char *namespace; /* NULL for all */
	struct job_filter filter;
	bool needs_cluster; /* read everything, even for a job that runs */
};

/* Fills the new snapshot with the objects alone, and makes it the question's. */
bool read_question(struct arena *arena, const struct question_arguments *asked,
                   struct snapshot *snapshot, struct question *question, struct failure *failure);
/* Reads a new snapshot, and lays --with and -f over it. `subjects` gets the target or the jobs of
 * -f. */
bool ask_question(struct arena *arena, const struct question_arguments *asked,
                  struct question *question, object_list *subjects, struct failure *failure);
/* Whether it is -A with --with, --release or --drain. The question's `before` then has none. */
bool asks_about_change(const struct arguments *arguments);

#endif
