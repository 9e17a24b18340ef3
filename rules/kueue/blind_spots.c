#include "rules/kueue/blind_spots.h"

#include "core/base/text.h"

enum scope { WHEN_PLACED, WHEN_SPREAD, WHEN_EVICTING, WITH_FLAVORS, SCOPE_COUNT };

static const struct {
	const char *name;
	enum scope scope;
	bool is_modelled_as_on;
} gates[] = {
	{"ConcurrentAdmission", WITH_FLAVORS, false},
	{"FlavorFungibility", WITH_FLAVORS, true},
	{"FlavorFungibilityImplicitPreferenceDefault", WITH_FLAVORS, false},
	{"MultiKueueOrchestratedPreemption", WHEN_EVICTING, false},
	{"PrioritizePreemptorWorkloads", WHEN_EVICTING, false},
	{"PriorityBoost", WHEN_EVICTING, false},
	{"PrioritySortingWithinCohort", WHEN_EVICTING, true},
	{"SchedulerLibraryIntegration", WHEN_PLACED, false},
	{"SchedulerTimestampPreemptionBuffer", WHEN_EVICTING, false},
	{"TASBalancedPlacement", WHEN_SPREAD, false},
	{"TASProfileLeastFreeCapacity", WHEN_PLACED, false},
	{"TASProfileMostFreeCapacity", WHEN_PLACED, false},
	{"TASRespectNodeAffinityPreferred", WHEN_PLACED, false},
};

bool takes_topology_flavor(const struct world *world, const struct workload_state *workload_state)
{
	EACH_AT(claim, workload_state->assignment.claims) {
		const struct object *flavor =
			snapshot_find(world->snapshot, KIND_RESOURCE_FLAVOR, NULL, claim->cell->flavor);
		if (flavor && AS(resource_flavor, flavor)->topology)
			return world->kueue->places_topology != ANSWER_NO;
	}
	return false;
}

static bool lacks_room(const struct workload_state *workload_state)
{
	return workload_state->standing == FINDS_NO_DOMAIN ||
	       (workload_state->standing == DOES_NOT_FIT &&
	        workload_state->assignment.fit >= QUOTA_NEVER_FITS);
}

bool seeks_victims(const struct workload_state *workload_state)
{
	const struct cluster_queue *queue =
		workload_state->queue ? workload_state->queue->object : NULL;
	return queue && (queue->preempt_within || queue->reclaim_within_cohort) &&
	       (workload_state->job_state->evictions.count ||
	        (lacks_room(workload_state) && workload_state->assignment.fit >= QUOTA_IN_USE));
}

static bool has_uneven_slices(const struct pod_set *set)
{
	int64_t whole = set->role->replicas;
	for (size_t i = 0; set->topology && i < set->topology->slicings.count; i++) {
		int64_t size = set->topology->slicings.items[i].size;
		if (size <= 0 || whole % size)
			return true;
		whole = size;
	}
	return false;
}

/* Of the Workloads of one ClusterQueue that the cluster has not admitted. */
struct contention {
	const struct local_queue *first;
	bool has_several_tenants, admits_any;
};

static const struct contention *contention_in(struct world *world, const struct quota_node *queue)
{
	struct contention *found = map_get_at(&world->of_cycle, queue->object);
	if (found)
		return found;
	found = NEW(&world->cycle, struct contention);
	map_put_at(&world->cycle, &world->of_cycle, queue->object, found);
	EACH(other, world->kueue->workload_states) {
		if (other->queue != queue || other->standing < BEHIND_ANOTHER ||
		    (other->workload && other->workload->admitted_by))
			continue;
		found->first = found->first ? found->first : other->local_queue;
		found->has_several_tenants |= other->local_queue != found->first;
		found->admits_any |= other->standing >= AWAITS_CHECK;
	}
	return found;
}

static bool turns_on_past_usage(struct world *world, const struct workload_state *workload_state)
{
	const struct quota_node *queue = workload_state->queue;
	if (!orders_by_past_usage(world->kueue, queue))
		return false;
	const struct contention *contention = contention_in(world, queue);
	return contention->has_several_tenants &&
	       (queue->object->strict_fifo || (contention->admits_any && lacks_room(workload_state)));
}

/* It then counts the devices against a quota, and refuses claims that it cannot count. */
static bool judges_device_claims(const struct kueue *kueue)
{
	if (!kueue_does(kueue, JUDGES_DEVICE_CLAIMS))
		return kueue_gate_is_on(kueue, "DynamicResourceAllocation", false);
	return kueue_gate_is_on(kueue, "KueueDRAIntegration", true) ||
	       kueue_gate_is_on(kueue, "KueueDRARejectWorkloadsWhenDRADisabled", true);
}

string_list kueue_blind_spots(struct world *world, const struct workload_state *workload_state)
{
	const struct kueue *kueue = world->kueue;
	struct arena *arena = &world->cycle;
	string_list spots = {0};
	if (!workload_state->queue || workload_state->standing < BEHIND_ANOTHER)
		return spots;
	bool applies[SCOPE_COUNT] = {[WHEN_PLACED] = takes_topology_flavor(world, workload_state),
	                             [WHEN_EVICTING] = seeks_victims(workload_state),
	                             [WITH_FLAVORS] = has_several_flavors(workload_state->queue)};
	EACH_AT(set, workload_state->pod_sets) {
		applies[WHEN_SPREAD] |=
			applies[WHEN_PLACED] && set->topology && set->topology->mode == TOPOLOGY_PREFERRED;
		if (applies[WHEN_PLACED] && has_uneven_slices(set))
			string_list_add_once(arena, &spots,
			                     "a slice size that does not divide its pods evenly");
		if (set->role->spec->device_claims.count && judges_device_claims(kueue))
			string_list_add_once(arena, &spots,
			                     "Kueue's check of its ResourceClaims against deviceClassMappings");
	}
	for (size_t i = 0; i < ARRAY_SIZE(gates); i++) {
		bool is_on = gates[i].is_modelled_as_on;
		if (applies[gates[i].scope] && kueue_gate_is_on(kueue, gates[i].name, is_on) != is_on)
			PUSH(arena, spots,
			     arena_printf(arena, "Kueue's feature gate %s=%s", gates[i].name,
			                  is_on ? "false" : "true"));
	}
	if (applies[WHEN_PLACED] && !kueue_does(kueue, PLACES_SLICES_AND_GROUPS))
		PUSH(arena, spots, "topology-aware scheduling before Kueue v0.13");
	if (applies[WHEN_EVICTING] && kueue->fair_sharing.is_on && workload_state->queue->parent &&
	    !kueue_does(kueue, SHARES_BY_HIERARCHY))
		PUSH(arena, spots, "fair sharing before Kueue v0.11");
	if (lacks_room(workload_state) && may_be_admitted_in_part(workload_state))
		PUSH(arena, spots, "admission with fewer pods than it asks for");
	if (turns_on_past_usage(world, workload_state))
		PUSH(arena, spots, "the order that admission fair sharing gives the line");
	return spots;
}
