#include "rules/nodes/refusals.h"

#include <math.h>

static void explain_no_match(struct node_refusal *refused)
{
	const struct node_query *query = &refused->query;
	const struct node_filter *deciding = refused->misfit.blocker.filter;
	bool may_clear = deciding && deciding->cleared_by != CLEARED_BY_NOTHING;
	filter_count_list counts = count_nodes(&query->world->cycle, query);
	EACH(count, counts) {
		refused->closest = count;
		may_clear = may_clear || count.filter->cleared_by != CLEARED_BY_NOTHING;
	}
	refused->is_out_of_scope = !deciding && suits_node_out_of_scope(query);
	if (!deciding && !refused->is_out_of_scope)
		deciding = refused->closest.filter;
	refused->refusal.cause = deciding ? deciding->cause : CAUSE_NO_MATCHING_NODE;
	refused->refusal.outlook = permanent_if(!may_clear);
	if (deciding == &resource_filter)
		refused->refusal.shortage.resource = rarest_resource(query->world, query->task->shape);
}

static const struct tally *holders_on_nodes(struct world *world, const node_state_list *node_states,
                                            int dimension)
{
	struct tally *tally;
	if (shared_tally(world, node_states, dimension, &tally))
		EACH(node_state, *node_states)
			tally_add_pods(world, tally, node_state->tasks, dimension);
	return tally;
}

static void explain_no_room(struct node_refusal *refused)
{
	struct world *world = refused->query.world;
	struct refusal *refusal = &refused->refusal;
	const struct misfit *misfit = &refused->misfit;
	const struct node_filter *blocker = misfit->blocker.filter;
	const struct job *job = refusal->job_state->job;
	bool is_full = misfit->reason == MISFIT_FULL;
	int d = misfit->dimension;
	refusal->cause = !is_full                       ? CAUSE_NODES_TOO_SMALL
	                 : blocker && blocker->has_room ? blocker->cause
	                                                : CAUSE_NODES_FULL;
	refused->may_take_turns = job && job->type->pods.may_take_turns &&
	                          !refusal->job_state->gangs.count && misfit->fitting;
	refusal->outlook = permanent_if(!is_full && misfit->proven && !refused->may_take_turns);
	if (d == NO_DIMENSION)
		return;
	double free = dimension_units(d, misfit->free);
	refusal->shortage = (struct shortage){.resource = world->dimensions.names[d],
	                                      .wanted = dimension_units(d, misfit->needed),
	                                      .free = free,
	                                      .limit = is_full ? INFINITY : free};
	refused->each = dimension_units(d, demand_amount(misfit->task->shape->demand, d));
	refused->most_free = dimension_units(d, misfit->most_free);
	if (is_full)
		add_holders(world, refusal, HELD_IN_USE, holders_on_nodes(world, misfit->node_states, d));
}

struct node_refusal node_refusal(struct world *world, const struct node_policy *policy,
                                 const struct job_state *job_state, task_list pending)
{
	task_list whole = tasks_in_state(&world->cycle, job_state->tasks, TASK_BOUND);
	EACH(task, pending)
		PUSH(&world->cycle, whole, task);
	struct node_refusal refused = {.refusal = {.job_state = job_state, .stage = STAGE_ALLOCATE},
	                               .misfit = find_misfit(world, policy, pending, whole)};
	refused.query = (struct node_query){world, policy, refused.misfit.task};
	if (refused.misfit.reason)
		refused.claims = blame_claims(&refused.query, &refused.misfit, pending, whole);
	if (refused.misfit.reason == MISFIT_NO_MATCH)
		explain_no_match(&refused);
	else if (refused.misfit.reason)
		explain_no_room(&refused);
	if (refused.claims.reason)
		refuse_for_claims(&refused.query, &refused.misfit, &refused.claims, &refused.refusal);
	if (policy->scope && policy->scope->has_stand_in)
		refused.refusal.outlook = MAY_CLEAR;
	return refused;
}

struct refusal missing_object_refusal(const struct job_state *job_state,
                                      struct missing_object missing)
{
	return (struct refusal){.job_state = job_state,
	                        .cause = missing.filter->cause,
	                        .stage = STAGE_ALLOCATE,
	                        .object = missing.object,
	                        .outlook =
	                            permanent_if(missing.filter->cleared_by == CLEARED_BY_NOTHING)};
}
