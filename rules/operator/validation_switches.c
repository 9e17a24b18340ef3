#include "rules/operator/validation_switches.h"

#include "rules/operator/switches.h"

static const struct {
	enum project project;
	const char *releases;
} switches[] = {
	[MPI_NAME_STARTS_WITH_LETTER] = {PROJECT_MPI_OPERATOR, "0.4+"},
	[MPI_GANG_NEEDS_WORKER] = {PROJECT_MPI_OPERATOR, "0.5-0.6"},
	[TRAINING_DEFAULTS_REPLICAS] = {PROJECT_TRAINING_OPERATOR, "1.7+"},
	[TRAINING_CHECKS_NAME] = {PROJECT_TRAINING_OPERATOR, "1.7+"},
	[TRAINING_HAS_WEBHOOK] = {PROJECT_TRAINING_OPERATOR, "1.8+"},
	[TRAINING_READS_TOP_CLEAN_POLICY] = {PROJECT_TRAINING_OPERATOR, "1.5+"},
	[TRAINING_KEEPS_SERVICE_ACCOUNT] = {PROJECT_TRAINING_OPERATOR, "1.8+"},
};

bool validation_has(const struct review *review, enum validation_switch which)
{
	return version_within(review_release(review, switches[which].project),
	                      switches[which].releases);
}

const char *operator_name(const struct review *review)
{
	return project_name(job_project(review->job));
}
