#include "rules/operator/quota_shortage.h"

#include "rules/admission/resource_quota.h"

/* What the whole job takes of one name of the quota, and what its pods that exist take. */
static void measure_job(struct world *world, const struct job_state *job_state,
                        const struct resource_quota *quota, const char *name, quantity *whole,
                        quantity *own)
{
	*own = 0;
	EACH(task, job_state->tasks)
		if ((task->state == TASK_PENDING || task_holds_room(task)) &&
		    quota_applies(&world->cycle, quota, task->shape->spec))
			*own += resources_get(shape_quota_usage(world, task->shape), name);
	*whole = *own;
	EACH_AT(role, job_state->job->roles) {
		struct pod_shape *shape = predicted_shape(world, job_state, role);
		if (quota_applies(&world->cycle, quota, shape->spec))
			*whole += resources_get(shape_quota_usage(world, shape), name) *
			          job_missing_pods(job_state, role);
	}
}

struct shortage quota_shortage(struct world *world, const struct job_state *job_state)
{
	const struct hold *hold = job_state->hold;
	quantity whole, own, hard = resources_get(hold->quota->quota->hard, hold->name);
	measure_job(world, job_state, hold->quota->quota, hold->name, &whole, &own);
	quantity others = GREATER(resources_get(hold->quota->used, hold->name) - own, 0);
	return (struct shortage){quota_resource(hold->name), quantity_real(whole),
	                         quantity_real(others), quantity_real(hard - others),
	                         quantity_real(hard)};
}

const struct tally *holders_of_quota(struct world *world, const struct job_state *job_state)
{
	const struct hold *hold = job_state->hold;
	const resources *hard = &hold->quota->quota->hard;
	struct tally *tally;
	if (!shared_tally(world, hold->quota, (int)(resources_find(*hard, hold->name) - hard->items),
	                  &tally))
		return tally;
	EACH(task, job_state->tenancy->tasks)
		if ((task->state == TASK_PENDING || task_holds_room(task)) &&
		    quota_applies(&world->cycle, hold->quota->quota, task->shape->spec))
			tally_add(
				world, tally, task->job_state,
				quantity_real(resources_get(shape_quota_usage(world, task->shape), hold->name)));
	return tally;
}
