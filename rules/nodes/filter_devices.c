/* The filters on ResourceClaims. */

#include "rules/nodes/device_obstacles.h"

static struct object_name missing_for_claim(const struct node_query *query)
{
	const struct device_obstacle *obstacle = device_obstacle(query);
	bool is_missing = obstacle->reason && obstacle->reason < DEVICE_UNMATCHED;
	return is_missing ? obstacle->object : (struct object_name){0};
}

const struct node_filter device_claim_filter = {
	.key = "device claim",
	.cause = CAUSE_CLAIM_MISSING,
	.lacks = missing_for_claim,
};

static struct object_name unmatched_claim(const struct node_query *query)
{
	const struct device_obstacle *obstacle = device_obstacle(query);
	return obstacle->reason >= DEVICE_UNMATCHED ? obstacle->object : (struct object_name){0};
}

const struct node_filter device_match_filter = {
	.key = "device selectors",
	.cause = CAUSE_NO_MATCHING_DEVICE,
	.lacks = unmatched_claim,
};

/* A pod with an obstacle passes, so that what else would stop it can be told. */
static bool has_nothing_to_test(const struct node_query *query)
{
	return !query->task->shape->spec->device_claims.count || !devices_are_read(query->world) ||
	       device_obstacle(query)->reason;
}

static bool offers_devices(const struct node_query *query, const struct node_state *node_state)
{
	return has_nothing_to_test(query) || node_offers_devices(query->world, query->task, node_state);
}

/* The claims that were made for a job's pods may be of a template that has since been replaced. */
static struct filter_inputs device_claims(const struct task *task)
{
	if (!task->shape->spec->device_claims.count)
		return (struct filter_inputs){0};
	const struct pod *pod = standing_pod(task);
	const void *scope = pod && pod->made_claims.count ? (const void *)task->job_state
	                                                  : (const void *)task->job_state->tenancy;
	return (struct filter_inputs){(uintptr_t)task->shape, (uintptr_t)scope};
}

const struct node_filter device_filter = {
	.key = "devices",
	.cause = CAUSE_NO_MATCHING_NODE,
	.suits = offers_devices,
	.inputs = device_claims,
};

/* A node that had too few stays so until some pod leaves, which spares each waiting job its search.
 */
static bool devices_are_free(const struct packing *packing, const struct task *task,
                             const struct node_state *node_state)
{
	struct world *world = packing->world;
	if (!task->shape->spec->device_claims.count || !devices_are_read(world))
		return true;
	const struct device_obstacle *obstacle =
		device_obstacle(&(struct node_query){world, packing->policy, task});
	size_t *full_at =
		obstacle->full_at && !packing->on_empty ? &obstacle->full_at[node_state->index] : NULL;
	if (full_at && *full_at == world->vacancies + 1)
		return false;
	if (obstacle->reason || devices_fit(packing, task, node_state))
		return true;
	if (full_at && node_state->trial.at[DIM_PODS] <= 0)
		*full_at = world->vacancies + 1;
	return false;
}

const struct node_filter free_device_filter = {
	.key = "free devices",
	.cause = CAUSE_DEVICES_TAKEN,
	.cleared_by = CLEARED_BY_EVICTION,
	.has_room = devices_are_free,
};
