#include "rules/kube_scheduler/refusals.h"

#include "core/base/text.h"
#include "rules/kube_scheduler/cycle.h"

static const struct tally *quota_users(struct world *world, const struct elastic_refusal *refused)
{
	const struct elastic_quota *own = refused->budget.quota;
	bool is_own = refused->excess.reason == OVER_OWN_MAX;
	const void *scope = is_own ? (const void *)own : &world->snapshot->shelves[KIND_ELASTIC_QUOTA];
	struct tally *tally;
	if (shared_tally(world, scope, refused->excess.dimension, &tally))
		EACH_OBJECT(elastic_quota, quota, world->snapshot, KIND_ELASTIC_QUOTA)
			if (!is_own || quota == own)
				tally_add_pods(world, tally, world_tenancy(world, quota->meta.namespace)->tasks,
				               refused->excess.dimension);
	return tally;
}

static struct shortage shortage_of(const struct world *world, int d, double wanted, double used,
                                   double limit)
{
	return (struct shortage){world->dimensions.names[d], dimension_units(d, wanted),
	                         dimension_units(d, used), dimension_units(d, limit - used),
	                         dimension_units(d, limit)};
}

struct elastic_refusal elastic_refusal(struct world *world, const struct job_state *job_state,
                                       task_list pending)
{
	struct elastic_refusal refused = {.budget = elastic_budget_for(world, pending.items[0])};
	const struct elastic_budget *budget = &refused.budget;
	struct elastic_excess excess = refused.excess = elastic_excess(budget, pending);
	if (!excess.reason)
		return refused;
	int d = excess.dimension;
	refused.refusal = (struct refusal){
		.job_state = job_state,
		.cause = CAUSE_NAMESPACE_QUOTA,
		.stage = STAGE_ENQUEUE,
		.rule = "CapacityScheduling",
		.object = name_of(&budget->quota->meta),
		.shortage = shortage_of(world, d, excess.wanted, excess.used, excess.limit)};
	refused.is_certain = kube_profile_of(world, pending.items[0]).capacity_scheduling == PLUGIN_ON;
	refused.may_evict = excess.reason == OVER_ALL_MINS && excess.wanted > 0 &&
	                    budget->used.at[d] + excess.wanted <= budget->least.at[d];
	if (!shortage_never_fits(&refused.refusal.shortage))
		add_holders(world, &refused.refusal, HELD_IN_USE, quota_users(world, &refused));
	return refused;
}

bool find_coscheduling_refusal(struct world *world, const struct job_state *job_state,
                               const struct gang *gang, struct refusal *refusal)
{
	struct group_test test = test_coscheduled_group(world, gang);
	if (test.reason == GROUP_LACKS_PODS)
		*refusal = incomplete_gang(world, job_state, gang);
	else if (test.reason)
		*refusal = (struct refusal){
			.job_state = job_state,
			.cause = test.wanted > test.limit ? CAUSE_NODES_TOO_SMALL : CAUSE_NODES_FULL,
			.stage = STAGE_ALLOCATE,
			.rule = "Coscheduling",
			.shortage = shortage_of(world, test.dimension, test.wanted, test.used, test.limit)};
	return test.reason;
}

bool find_missing_group(struct world *world, const struct job_state *job_state,
                        const struct task *task, struct refusal *refusal)
{
	const char *name = missing_coscheduling_group(world, task);
	if (name)
		*refusal = (struct refusal){
			.job_state = job_state,
			.cause = CAUSE_GANG_INCOMPLETE,
			.stage = STAGE_ALLOCATE,
			.rule = "Coscheduling",
			.object = {KIND_COSCHEDULING_GROUP, name},
			.outlook = permanent_if(kube_profile_of(world, task).coscheduling == PLUGIN_ON)};
	return name;
}
