#ifndef RULES_OPERATOR_LINT_SURVEY_H
#define RULES_OPERATOR_LINT_SURVEY_H

/* What the operators' rules look up among the known objects. Ambiguous ones are left out. */

#include "rules/review/known.h"

struct operator_survey {
	struct map quotas;                       /* by namespace: an object_list */
	enum gang_scheduler gang[PROJECT_COUNT]; /* from an operator's one Deployment */
};

const struct operator_survey *operator_survey_make(struct arena *arena,
                                                   const struct setting *setting);
/* The setting's, or else a new one. */
const struct operator_survey *operator_survey(struct review *review);

/* The setting's; else what the known Deployment of the job's operator shows. */
enum gang_scheduler review_gang(struct review *review);
/* For what fails only under gang scheduling: an error if that is surely on, else a warning. */
enum severity gang_severity(struct review *review);
/* The string that names the job's Volcano queue, or NULL. */
const struct node *queue_node(const struct review *review);
/* That of the job's controller; zeroed for Kubernetes' own. */
struct version review_job_release(const struct review *review);
int64_t review_gang_size(const struct review *review);

#endif
