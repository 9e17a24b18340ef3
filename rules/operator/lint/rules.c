#include "rules/operator/lint/rules.h"

#include "core/objects/runtimes.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/pytorch.h"
#include "rules/review/references.h"
#include "rules/schema/walk.h"

const struct rule *const *const operator_rule_sets[] = {
	replica_rules,
	pytorch_rules,
	port_rules,
	run_policy_rules,
	name_rules,
	overridden_rules,
	gang_rules,
	queue_choice_rules,
	gang_flag_rules,
	min_resources_rules,
	namespace_quota_rules,
	reference_rules,
	step_rules,
	step_job_rules,
	trainer_webhook_rules,
	runtime_effect_rules,
	NULL,
};

/* A job that was stored shows that its CRD is there, though nothing acts on it. */
static bool check_release(struct review *review)
{
	const struct job_type *type = review->job->type;
	if (!version_known(type->first_release) ||
	    release_has_job_type(review_release(review, type->project), type))
		return true;
	const char *project = project_name(type->project);
	report(
		review, &rule_unknown_kind, node_get(review->root, "kind"), "%s %s has no %s", project,
		version_text(review->arena, release_or_newest(&review->setting->releases, type->project)),
		type->kind.name)
		->stage = review->object->uid ? AT_OPERATOR : AT_APPLY;
	hint(review, "it needs %s %s or later", project,
	     version_text(review->arena, type->first_release));
	return false;
}

static void check_job(struct review *review)
{
	if (!check_release(review))
		return;
	check_job_name(review);
	if (job_layout(review->job)) {
		check_replica_specs(review);
		check_run_policy(review);
		check_overridden_fields(review);
		check_gang(review);
		check_min_resources(review);
	}
	if (review->job->type->has_steps)
		check_steps(review);
	if (review->job->type->runtime) {
		check_built_job(review);
		check_runtime_effect(review);
	}
	if (review->job->type->has_steps)
		check_scheduler_spellings(review);
	else if (review->job->type->group != GROUP_NEVER)
		check_queue_choice(review);
	check_priority_classes(review);
	check_job_fits_quotas(review);
}

void check_operator(struct review *review)
{
	if (review->job && job_awaits_runtime(review->job))
		check_unbuilt_job(review);
	else if (review->job)
		check_job(review);
	else if (kind_is_runtime(review->object->kind))
		check_runtime(review);
	else if (review->object->kind == KIND_RESOURCE_QUOTA)
		check_resource_quota(review);
	else if (review->object->kind == KIND_DEPLOYMENT)
		check_gang_flag(review);
}
