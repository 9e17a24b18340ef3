#ifndef DIAGNOSE_FILTER_H
#define DIAGNOSE_FILTER_H

/* -l and --queue. They narrow what a list shows, and the models still see every job. */

#include "kubectl-mpijob/cli/options.h"
#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

struct job_filter {
	selector labels;
	const char *queue; /* or NULL */
};

bool read_job_filter(struct arena *arena, const struct arguments *arguments,
                     struct job_filter *filter, struct failure *failure);
/* Warns of a label or a queue that is nowhere, since an empty list would pass for good news. */
diagnosis_list filter_jobs(const struct question *question, const struct job_filter *filter,
                           diagnosis_list diagnoses);
/* Such as ` in queue "research" in namespace "ml"`; empty for all jobs. */
const char *filter_text(struct arena *arena, const struct job_filter *filter,
                        const char *namespace);

#endif
