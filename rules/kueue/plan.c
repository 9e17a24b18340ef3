#include "rules/kueue/plan.h"

#include "core/base/text.h"
#include "rules/kueue/shares.h"

/* Scans whose ends never coincide go round for ever, and by then have all been seen. */
enum { MOST_ATTEMPTS = 64 };

struct planner {
	struct flavor_search search; /* first, so that its callback finds the rest */
	struct world *world;
	struct workload_state *asker;
	reservation_list reservations;
};

static struct flavor_rank try_evicting(const struct flavor_search *search, struct quota_cell *cell,
                                       quantity wanted)
{
	const struct planner *planner = (const struct planner *)search;
	const struct workload_state *asker = planner->asker;
	const struct cluster_queue *queue = asker->queue->object;
	struct world *world = planner->world;
	if (!queue->preempt_within && !queue->reclaim_within_cohort)
		return (struct flavor_rank){GRADE_NO_VICTIMS, borrowing_distance(cell, wanted)};
	/* With no flavor to choose and no cohort to take turns in, the real search will tell. */
	if (!asker->queue->parent && !has_several_flavors(asker->queue))
		return (struct flavor_rank){GRADE_PREEMPTS, 0};
	bool is_personal = asker->job_state->losses.count ||
	                   text_equal(queue->preempt_within, "LowerOrNewerEqualPriority");
	const quantity key[] = {(intptr_t)cell, wanted, asker->priority, world->changes,
	                        is_personal ? (intptr_t)asker : 0};
	struct flavor_rank *rank = map_get_bytes(&world->kueue->trials, key, sizeof(key));
	if (rank)
		return *rank;
	struct need need = {.world = world, .asker = planner->asker};
	PUSH(&world->cycle, need.wants, (struct quota_claim){cell, NULL, wanted, true});
	eviction_list victims = find_victims(&need);
	rank = NEW(&world->cycle, struct flavor_rank);
	rank->grade = victims.count ? GRADE_RECLAIMS : GRADE_NO_VICTIMS;
	EACH(eviction, victims)
		if (eviction->victim->workload_state->queue == asker->queue)
			rank->grade = GRADE_PREEMPTS;
	charge_victims(victims, -1);
	rank->distance = borrowing_distance(cell, wanted);
	charge_victims(victims, 1);
	*map_slot_bytes(&world->cycle, &world->kueue->trials,
	                arena_copy(&world->cycle, key, sizeof(key)), sizeof(key)) = rank;
	return *rank;
}

/* Nodes that are yet to be provisioned, or are in another cluster, are chosen after the check. */
static bool placement_waits(const struct planner *planner, const char *flavor)
{
	EACH_AT(rule, planner->asker->queue->object->checks) {
		const struct admission_check *check =
			AS(admission_check,
		       snapshot_find(planner->world->snapshot, KIND_ADMISSION_CHECK, NULL, rule->name));
		if (check && (text_equal(check->controller, KUEUE_MULTIKUEUE) ||
		              (text_equal(check->controller, KUEUE_PROVISIONING) &&
		               (!rule->flavors.count || strings_have(rule->flavors, flavor)))))
			return true;
	}
	return false;
}

static bool refuse_flavor(const struct planner *planner, struct plan *plan,
                          const struct pod_set *set, const char *flavor, const char *why)
{
	const struct object *named =
		snapshot_find(planner->world->snapshot, KIND_RESOURCE_FLAVOR, NULL, flavor);
	if (named)
		plan->assignment = (struct assignment){.fit = FLAVOR_MISMATCH,
		                                       .role = set->role,
		                                       .flavor = AS(resource_flavor, named),
		                                       .mismatch = why,
		                                       .is_about_topology = true};
	return !named;
}

/* False if the pod set is to be placed, and has not exactly one flavor to be placed in. */
static bool add_to_layout(const struct planner *planner, struct plan *plan, struct pod_set *set)
{
	struct world *world = planner->world;
	struct domain_tree *tree = NULL;
	bool has_flavor = false;
	EACH_AT(claim, plan->assignment.claims) {
		bool is_own = claim->role == set->role;
		bool is_shared = !set->total.count && set->topology && set->topology->group;
		struct domain_tree *its =
			is_own || is_shared ? domain_tree_of(world, claim->cell->flavor) : NULL;
		if (its && tree && its != tree && is_own)
			return refuse_flavor(planner, plan, set, claim->cell->flavor,
			                     "its other resources are in another flavor with a topology");
		tree = its ? its : tree;
		has_flavor = has_flavor || is_own || is_shared;
	}
	const struct cluster_queue *queue = planner->asker->queue->object;
	if (!has_flavor && queue->groups.count && queue->groups.items[0].flavors.count)
		return refuse_flavor(
			planner, plan, set, queue->groups.items[0].flavors.items[0].flavor,
			"it requests nothing, and Kueue places only pods that take some quota");
	if (!tree || placement_waits(planner, tree->flavor->meta.name))
		return true;
	if (!set->each.count)
		set->each = pod_demand(world, planner->asker->job_state->namespace, set->role);
	add_ask(&world->cycle, &plan->need.asks, tree, set);
	return true;
}

static bool make_layout(const struct planner *planner, struct plan *plan)
{
	bool is_implied = topology_is_implied(&planner->search);
	EACH_AT(set, planner->asker->pod_sets)
		if ((set->topology || is_implied) && set->role->replicas &&
		    !add_to_layout(planner, plan, set))
			return false;
	return true;
}

static bool finds_places(const struct need *need, enum vacancy vacancy, spot_list *spots)
{
	enum search search =
		vacancy == AS_IT_IS ? SEARCH_FOR_PLACES : SEARCH_FOR_PLACES_WITHOUT_WORKLOADS;
	if (!need->asks.count)
		return true;
	if (is_bound_to_fail(need, search))
		return false;
	if (!place_layout(need->world, need->asks, vacancy, spots))
		return true;
	remember_failure(need, search);
	return false;
}

/* Room in a topology may be freed by evicting whatever shares a flavor with the pods. */
static void count_places_as_short(struct plan *plan)
{
	struct world *world = plan->need.world;
	layout asks = plan->need.asks;
	if (!kueue_does(world->kueue, EVICTS_FOR_EVERY_POD_SET)) {
		const struct placement_ask *failed =
			plan->standing == FINDS_NO_DOMAIN ? place_layout(world, asks, AS_IT_IS, NULL) : NULL;
		asks = (layout){(struct placement_ask *)failed, failed != NULL, 0};
	}
	EACH_AT(claim, plan->assignment.claims)
		EACH_AT(ask, asks)
			if (claim->role == ask->set->role || (ask->leader && claim->role == ask->leader->role))
				claim->is_short = true;
}

static bool is_in_vain(const struct plan *plan)
{
	size_t short_cells = 0;
	EACH_AT(want, plan->need.wants)
		short_cells += want->is_short;
	/* The trial has made the same search, with less to meet. */
	return plan->assignment.rank.grade == GRADE_NO_VICTIMS && short_cells == 1 &&
	       !plan->need.asks.count;
}

static void charge_reservation(const struct reservation *reservation, struct arena *arena,
                               claim_list *charged)
{
	EACH(claim, reservation->claims) {
		const struct quota_cell *cell = claim.cell;
		if (!reservation->borrows)
			claim.amount = GREATER(0, LESSER(claim.amount, cell->nominal - cell->used));
		else if (cell->borrowing)
			claim.amount = LESSER(claim.amount, quota_ceiling(cell) - cell->used);
		quota_charge(claim.cell, claim.amount);
		PUSH(arena, *charged, claim);
	}
}

static const struct workload_state *lender_in_the_way(const struct planner *planner,
                                                      const struct plan *plan)
{
	const struct workload_state *lender = NULL;
	claim_list charged = {0};
	EACH_AT(reservation, planner->reservations) {
		if (lender || quota_root(reservation->head->queue) != quota_root(planner->asker->queue))
			continue;
		charge_reservation(reservation, &planner->world->cycle, &charged);
		charge_victims(plan->victims, -1);
		lender = need_has_quota(&plan->need, true) ? NULL : reservation->head;
		charge_victims(plan->victims, 1);
	}
	charge_claims(charged, -1);
	return lender;
}

static bool keeps_quota_from_borrowers(const struct quota_node *queue)
{
	return queue->parent && queue->object->strict_fifo &&
	       !text_equal(queue->object->reclaim_within_cohort, "Any");
}

static struct plan attempt(const struct planner *planner)
{
	struct world *world = planner->world;
	struct plan plan = {.standing = DOES_NOT_FIT,
	                    .assignment = assign_flavors(&planner->search, planner->asker->pod_sets),
	                    .need = {.world = world, .asker = planner->asker}};
	if (plan.assignment.fit < QUOTA_IN_USE || !make_layout(planner, &plan))
		return plan;
	if (plan.assignment.rank.grade == GRADE_FITS)
		plan.standing =
			finds_places(&plan.need, AS_IT_IS, &plan.spots) ? ADMITTED : FINDS_NO_DOMAIN;
	if (plan.standing != ADMITTED)
		count_places_as_short(&plan);
	plan.need.wants = claims_by_cell(&world->cycle, plan.assignment.claims);
	if (plan.standing != ADMITTED && plan_may_evict(&plan) && !is_in_vain(&plan))
		plan.victims = find_victims(&plan.need);
	if (plan.standing == ADMITTED || plan.victims.count) {
		plan.lender = lender_in_the_way(planner, &plan);
		plan.standing = plan.lender ? BEHIND_LENDER : ADMITTED;
	} else if (plan_may_evict(&plan) && keeps_quota_from_borrowers(planner->asker->queue) &&
	           finds_places(&plan.need, WITHOUT_WORKLOADS, NULL)) {
		plan.reserved = plan.need.wants;
	}
	return plan;
}

bool plan_may_evict(const struct plan *plan)
{
	return plan->assignment.rank.grade != GRADE_OUT;
}

static bool comes_closer(const struct plan *a, const struct plan *b)
{
	if (a->standing != b->standing)
		return a->standing > b->standing;
	return a->standing == DOES_NOT_FIT && a->assignment.fit > b->assignment.fit;
}

/* A borrower gets its chance in any cycle whose attempt reserves less. */
static claim_list reserved_by_both(struct arena *arena, claim_list a, claim_list b)
{
	claim_list both = {0};
	EACH(claim, a) {
		quantity other = claimed_of(b, claim.cell);
		claim.amount = LESSER(claim.amount, other);
		if (claim.amount > 0)
			PUSH(arena, both, claim);
	}
	return both;
}

static bool is_over(const struct planner *planner, const struct plan *latest)
{
	size_t scans = planner->asker->pod_sets.count * planner->asker->queue->object->groups.count;
	if (latest->standing == ADMITTED ||
	    (latest->lender && !kueue_does(planner->world->kueue, RESUMES_SCAN_WHEN_SKIPPED)))
		return true;
	for (size_t i = 0; i < scans; i++)
		if (planner->search.starts[i])
			return false;
	return true;
}

struct plan make_plan(struct world *world, struct workload_state *workload_state,
                      reservation_list reservations)
{
	const struct kueue *kueue = world->kueue;
	const struct cluster_queue *queue = workload_state->queue->object;
	struct planner planner = {
		{.arena = &world->cycle,
	     .snapshot = world->snapshot,
	     .release = kueue->release,
	     .tree = kueue->tree,
	     .queue = workload_state->queue,
	     .ignores_uncovered = kueue_ignores_uncovered(kueue->config),
	     .shares_fairly = kueue->fair_sharing.is_on,
	     .places_topology = kueue->places_topology,
	     .try_evicting = try_evicting,
	     .starts = NEW_ARRAY(&world->cycle, size_t,
	                         workload_state->pod_sets.count * queue->groups.count)},
		world,
		workload_state,
		reservations};
	struct plan best = attempt(&planner), latest = best;
	claim_list reserved = best.reserved;
	for (int attempts = 1; attempts < MOST_ATTEMPTS && !is_over(&planner, &latest); attempts++) {
		latest = attempt(&planner);
		reserved = reserved_by_both(&world->cycle, reserved, latest.reserved);
		if (comes_closer(&latest, &best))
			best = latest;
	}
	best.reserved = reserved;
	return best;
}
