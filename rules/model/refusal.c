#include "rules/model/refusal.h"

struct object_name name_of(const struct object *object)
{
	return object ? (struct object_name){object->kind, object->name} : (struct object_name){0};
}

struct object_name name_of_deployment(const struct deployment *deployment)
{
	return name_of(deployment ? &deployment->meta : NULL);
}

struct refusal refusal_of_job(const struct job_state *job_state, enum cause_id cause,
                              enum stage stage, enum outlook outlook)
{
	return (struct refusal){.job_state = job_state,
	                        .cause = cause,
	                        .stage = stage,
	                        .object = name_of(job_state->subject),
	                        .outlook = outlook};
}

void add_holders(struct world *world, struct refusal *refusal, enum holding_kind how,
                 const struct tally *tally)
{
	PUSH(&world->cycle, refusal->holders, (struct holders){how, tally});
}

struct refusal incomplete_gang(const struct world *world, const struct job_state *job_state,
                               const struct gang *gang)
{
	bool gets_no_more =
		job_state->job && (snapshot_covers(world->snapshot, KIND_POD, job_state->namespace) ||
	                       gang->group->min_member > job_pod_count(job_state->job));
	return refusal_of_job(job_state, CAUSE_GANG_INCOMPLETE, STAGE_ALLOCATE,
	                      permanent_if(gets_no_more));
}
