#include "rules/operator/lint/survey.h"

#include "core/objects/volcano_objects.h"
#include "rules/operator/derive.h"
#include "rules/operator/gang_flag.h"
#include "rules/operator/switches.h"
#include "rules/operator/validation_switches.h"

static void survey_operator(struct arena *arena, const struct setting *setting,
                            enum component component, enum project project,
                            struct operator_survey *survey)
{
	const struct deployment *only = NULL;
	EACH_OBJECT(deployment, deployment, setting->known, KIND_DEPLOYMENT) {
		if (deployment->component != component)
			continue;
		if (only || deployment->meta.ambiguous)
			return;
		only = deployment;
	}
	if (only)
		survey->gang[project] =
			gang_setting_of(arena, only, project, release_or_newest(&setting->releases, project))
				.scheduler;
}

const struct operator_survey *operator_survey_make(struct arena *arena,
                                                   const struct setting *setting)
{
	struct operator_survey *survey = NEW(arena, struct operator_survey);
	survey_operator(arena, setting, COMPONENT_MPI_OPERATOR, PROJECT_MPI_OPERATOR, survey);
	survey_operator(arena, setting, COMPONENT_TRAINING_OPERATOR, PROJECT_TRAINING_OPERATOR, survey);
	EACH(quota, setting->known->shelves[KIND_RESOURCE_QUOTA].objects)
		if (!quota->ambiguous)
			file_under(arena, &survey->quotas, quota->namespace, quota);
	return survey;
}

const struct operator_survey *operator_survey(struct review *review)
{
	if (!review->survey.operators)
		review->survey.operators = operator_survey_make(review->arena, review->setting);
	return review->survey.operators;
}

enum gang_scheduler review_gang(struct review *review)
{
	enum project project = review->job ? job_project(review->job) : PROJECT_COUNT;
	if (review->job && review->job->type->has_steps)
		return gang_of_runtime(review->job);
	if (review->setting->gang_scheduler != GANG_UNKNOWN || project == PROJECT_COUNT ||
	    !review->setting->known->shelves[KIND_DEPLOYMENT].objects.count)
		return review->setting->gang_scheduler;
	return operator_survey(review)->gang[project];
}

enum severity gang_severity(struct review *review)
{
	bool is_certain =
		review_gang(review) != GANG_UNKNOWN || !review->job || job_always_has_group(review->job);
	return is_certain ? SEVERITY_ERROR : SEVERITY_WARNING;
}

const struct node *queue_node(const struct review *review)
{
	const struct job *job = review->job;
	if (job->policy.queue)
		return node_get(review->policy, "queue");
	const struct node *annotation =
		node_get(node_find(review->root, "metadata.annotations"), VOLCANO_QUEUE_ANNOTATION);
	return node_string(annotation) && reviewed_operator_has(review, READS_QUEUE_ANNOTATION)
	           ? annotation
	           : NULL;
}

struct version review_job_release(const struct review *review)
{
	enum project project = job_project(review->job);
	return project == PROJECT_COUNT ? (struct version){0} : review_release(review, project);
}

int64_t review_gang_size(const struct review *review)
{
	return derive_gang_size(review->job, review_job_release(review));
}
