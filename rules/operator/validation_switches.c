#include "rules/operator/validation_switches.h"

#include "rules/operator/switches.h"
#include "rules/operator/training.h"

static const struct {
	enum project project;
	const char *releases;
} switches[] = {
	[MPI_NAME_STARTS_WITH_LETTER] = {PROJECT_MPI_OPERATOR, "0.4+"},
	[MPI_GANG_NEEDS_WORKER] = {PROJECT_MPI_OPERATOR, "0.5-0.6"},
	[TRAINING_DEFAULTS_REPLICAS] = {PROJECT_TRAINING_OPERATOR, "1.7+"},
	[TRAINING_CHECKS_NAME] = {PROJECT_TRAINING_OPERATOR, "1.6+"},
	[TRAINING_STOPS_AT_INVALID_JOB] = {PROJECT_TRAINING_OPERATOR, "1.6+"},
	[TRAINING_HAS_WEBHOOK] = {PROJECT_TRAINING_OPERATOR, "1.8+"},
	[TRAINING_CHECKS_ELASTIC_WORKER] = {PROJECT_TRAINING_OPERATOR, "1.9+"},
	[TRAINING_PASSES_ELASTIC_PROCESSES] = {PROJECT_TRAINING_OPERATOR, "1.5+"},
	[TRAINING_SETS_TORCHRUN_COUNTS] = {PROJECT_TRAINING_OPERATOR, "1.7+"},
	[TRAINING_READS_TOP_CLEAN_POLICY] = {PROJECT_TRAINING_OPERATOR, "1.5+"},
	[TRAINING_KEEPS_SERVICE_ACCOUNT] = {PROJECT_TRAINING_OPERATOR, "1.8+"},
};

bool validation_has(const struct review *review, enum validation_switch which)
{
	return version_within(review_release(review, switches[which].project),
	                      switches[which].releases);
}

bool reviewed_operator_has(const struct review *review, enum operator_switch which)
{
	enum project project = job_project(review->job);
	return project != PROJECT_COUNT &&
	       operator_has(project, review_release(review, project), which);
}

bool kind_has_webhook(const struct job *job)
{
	return job_project(job) == PROJECT_TRAINING_OPERATOR && !training_kind(job)->lacks_webhook;
}

const char *operator_name(const struct review *review)
{
	return project_name(job_project(review->job));
}

static bool has_webhook(const struct review *review)
{
	return kind_has_webhook(review->job) && validation_has(review, TRAINING_HAS_WEBHOOK);
}

static bool only_logs(const struct review *review)
{
	return kind_has_webhook(review->job) && !validation_has(review, TRAINING_STOPS_AT_INVALID_JOB);
}

struct finding *refused_by_operator(struct review *review, struct finding *finding)
{
	if (has_webhook(review) && !review->object->uid)
		finding->stage = AT_WEBHOOK;
	return finding;
}

struct finding *refused_by_validation(struct review *review, struct finding *finding)
{
	/* The controller behind a webhook validates nothing. If the release is a guess, though, a job
	 * that was stored suggests one with no webhook. */
	if (has_webhook(review) &&
	    version_known(review->setting->releases.chosen[PROJECT_TRAINING_OPERATOR]))
		finding->stage = AT_WEBHOOK;
	if (only_logs(review))
		finding->severity = SEVERITY_WARNING;
	return refused_by_operator(review, finding);
}

const char *validation_outcome(const struct review *review)
{
	return arena_printf(review->arena, "%s %s", operator_name(review),
	                    only_logs(review) ? "logs that the job is invalid" : "refuses the job");
}
