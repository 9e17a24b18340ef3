#include "rules/operator/refusals.h"

#include "core/base/text.h"
#include "core/objects/runtimes.h"
#include "rules/admission/resource_quota.h"
#include "rules/operator/quota_shortage.h"

/* Each is permanent and about the job itself, unless explain_hold says otherwise. */
static const struct {
	enum cause_id cause;
	enum stage stage;
	unsigned waiver;
} gates[HOLD_REASON_COUNT] = {
	[HOLD_WEBHOOK_DOWN] = {CAUSE_WEBHOOK_DOWN, STAGE_OPERATOR, WAIVE_WEBHOOK},
	[HOLD_FOREIGN_MANAGER] = {CAUSE_OPERATOR_NOT_WATCHING, STAGE_OPERATOR, WAIVE_JOB},
	[HOLD_RUNTIME_MISSING] = {CAUSE_RUNTIME_MISSING, STAGE_JOB, 0},
	[HOLD_INVALID] = {CAUSE_INVALID_JOB, STAGE_JOB, 0},
	[HOLD_SUSPENDED] = {CAUSE_SUSPENDED, STAGE_JOB, WAIVE_JOB},
	[HOLD_PRIORITY_CLASS_MISSING] = {CAUSE_PRIORITY_CLASS_MISSING, STAGE_JOB, WAIVE_JOB},
	[HOLD_CONTROLLER_DOWN] = {CAUSE_OPERATOR_DOWN, STAGE_OPERATOR, WAIVE_OPERATOR},
	[HOLD_NOT_WATCHING] = {CAUSE_OPERATOR_NOT_WATCHING, STAGE_OPERATOR, WAIVE_OPERATOR},
	[HOLD_GROUP_API_MISSING] = {CAUSE_OPERATOR_DOWN, STAGE_OPERATOR, 0},
	[HOLD_CLAIM_MISSING] = {CAUSE_VOLUME_MISSING, STAGE_ALLOCATE, 0},
	[HOLD_OBJECT_QUOTA] = {CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR, WAIVE_QUOTA},
	[HOLD_NAME_TAKEN] = {CAUSE_POD_REJECTED, STAGE_OPERATOR, WAIVE_NAMES},
	[HOLD_POD_INVALID] = {CAUSE_POD_REJECTED, STAGE_OPERATOR, 0},
	[HOLD_QUOTA_UNSTATED] = {CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR, WAIVE_QUOTA},
	[HOLD_QUOTA] = {CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR, WAIVE_QUOTA},
};

bool namesake_is_inherited(const struct job_state *job_state, const struct object *namesake)
{
	const struct owner *owner = namesake->owner;
	return owner && kind_named(owner->api_version, owner->kind) == job_state->subject->kind &&
	       text_equal(owner->name, job_state->subject->name);
}

static void explain_namesake(const struct world *world, const struct object *namesake,
                             struct refusal *refusal)
{
	const struct job_state *job_state = refusal->job_state;
	bool is_going = namesake_is_inherited(job_state, namesake) || namesake->deleting;
	refusal->object = name_of(namesake);
	if (is_going && world->snapshot->time - job_state->subject->created < PATIENCE_SECONDS)
		refusal->outlook = PASSING;
}

static void explain_quota(struct world *world, const struct hold *hold, struct refusal *refusal)
{
	const struct job_state *job_state = refusal->job_state;
	const struct resource_quota *quota = hold->quota->quota;
	refusal->object = name_of(&quota->meta);
	if (hold->reason == HOLD_QUOTA) {
		refusal->shortage = quota_shortage(world, job_state);
		refusal->outlook = permanent_if(shortage_never_fits(&refusal->shortage));
		add_holders(world, refusal, HELD_IN_USE, holders_of_quota(world, job_state));
	} else if (hold->reason == HOLD_QUOTA_UNSTATED) {
		/* A LimitRange that was not read may fill it in. */
		refusal->shortage.resource = quota_resource(hold->name);
		refusal->outlook =
			permanent_if(snapshot_covers(world->snapshot, KIND_LIMIT_RANGE, job_state->namespace));
	} else {
		/* Other jobs' objects stay until those jobs are deleted, not until they end. */
		double used = quantity_real(resources_get(quota->used, hold->name)),
			   hard = quantity_real(resources_get(quota->hard, hold->name));
		refusal->shortage = (struct shortage){hold->name, 1, used, hard - used, hard};
	}
}

static void explain_hold(struct world *world, const struct hold *hold, struct refusal *refusal)
{
	const struct job *job = refusal->job_state->job;
	switch (hold->reason) {
	case HOLD_WEBHOOK_DOWN:
		refusal->object = name_of(hold->webhook.by->configuration);
		refusal->stage = hold->webhook.request.kind == job->meta.kind ? STAGE_JOB : STAGE_OPERATOR;
		break;
	case HOLD_RUNTIME_MISSING:
		if (job_runtime_kind(job) != KIND_COUNT)
			refusal->object = (struct object_name){job_runtime_kind(job), job->runtime.name};
		break;
	case HOLD_INVALID:
		refusal->rule = job_flaws(world, job)->refusal.rule;
		break;
	case HOLD_POD_INVALID:
		refusal->rule = job_flaws(world, job)->pod_refusal.rule;
		break;
	case HOLD_PRIORITY_CLASS_MISSING:
		refusal->object = (struct object_name){KIND_PRIORITY_CLASS, hold->name};
		break;
	case HOLD_CLAIM_MISSING:
		refusal->object = (struct object_name){KIND_CLAIM, hold->name};
		break;
	case HOLD_NOT_WATCHING:
		/* Another operator, which was not read, may watch the job. */
		refusal->outlook = permanent_if(snapshot_covers(world->snapshot, KIND_DEPLOYMENT, NULL));
		refusal->object = name_of_deployment(controller_of(world, job)->deployment);
		break;
	case HOLD_CONTROLLER_DOWN:
	case HOLD_GROUP_API_MISSING:
		refusal->object = name_of_deployment(controller_in_turn(world, job)->deployment);
		break;
	case HOLD_NAME_TAKEN:
		explain_namesake(world, hold->namesake, refusal);
		break;
	case HOLD_OBJECT_QUOTA:
	case HOLD_QUOTA_UNSTATED:
	case HOLD_QUOTA:
		explain_quota(world, hold, refusal);
		break;
	default:
		break;
	}
}

struct refusal hold_refusal(struct world *world, const struct job_state *job_state)
{
	const struct hold *hold = job_state->hold;
	struct refusal refusal =
		refusal_of_job(job_state, gates[hold->reason].cause, gates[hold->reason].stage, PERMANENT);
	refusal.waiver = gates[hold->reason].waiver;
	explain_hold(world, hold, &refusal);
	return refusal;
}

bool find_unserved_api(const struct world *world, const struct job_state *job_state,
                       struct refusal *refusal)
{
	const struct object *job = job_state->subject;
	*refusal = refusal_of_job(job_state, CAUSE_INVALID_JOB, STAGE_JOB, PERMANENT);
	return job->proposed && kind_info(job->kind)->custom &&
	       snapshot_serves(world->snapshot, job->kind, api_version_suffix(job->api_version)) ==
	           ANSWER_NO;
}

struct refusal gang_flag_refusal(struct world *world, const struct job_state *job_state)
{
	return (struct refusal){
		.job_state = job_state,
		.cause = CAUSE_GANG_SCHEDULING_OFF,
		.stage = STAGE_OPERATOR,
		.object = name_of_deployment(controller_of(world, job_state->job)->deployment)};
}
