#include "rules/kueue/flavors.h"

#include "core/base/text.h"
#include "rules/kueue/shares.h"
#include "rules/kueue/switches.h"

static const struct resource_flavor *flavor_named(const struct flavor_search *search,
                                                  const char *name)
{
	return AS(resource_flavor, snapshot_find(search->snapshot, KIND_RESOURCE_FLAVOR, NULL, name));
}

/* Kueue tests a pod's selectors only on the label keys that flavors set. */
static bool is_tested_key(const struct flavor_search *search, const struct resource_group *group,
                          const struct resource_flavor *flavor, const char *key)
{
	if (kueue_has(search->release, MATCHES_OWN_LABEL_KEYS_ONLY))
		return label_value(flavor->node_labels, key);
	EACH_AT(quota, group->flavors) {
		const struct resource_flavor *sibling = flavor_named(search, quota->flavor);
		if (sibling && label_value(sibling->node_labels, key))
			return true;
	}
	return false;
}

static const char *unmet_selector(const struct flavor_search *search,
                                  const struct resource_group *group,
                                  const struct resource_flavor *flavor, const struct pod_spec *spec)
{
	EACH_AT(label, spec->node_selector)
		if (is_tested_key(search, group, flavor, label->key) &&
		    !text_equal(label_value(flavor->node_labels, label->key), label->value))
			return arena_printf(search->arena, "%s=%s", label->key, label->value);
	const struct requirement *unmet = NULL;
	EACH_AT(term, spec->node_terms) {
		unmet = NULL;
		EACH_AT(requirement, term->labels)
			if (is_tested_key(search, group, flavor, requirement->key) &&
			    !requirement_holds(requirement, label_value(flavor->node_labels, requirement->key)))
				unmet = requirement;
		if (!unmet)
			break;
	}
	return unmet ? requirement_text(search->arena, unmet) : NULL;
}

bool topology_is_implied(const struct flavor_search *search)
{
	EACH_AT(group, search->queue->object->groups) {
		EACH_AT(quota, group->flavors) {
			const struct resource_flavor *flavor = flavor_named(search, quota->flavor);
			if (!flavor || !flavor->topology)
				return false;
		}
	}
	return search->queue->object->groups.count && search->places_topology != ANSWER_NO &&
	       kueue_has(search->release, IMPLIES_TOPOLOGY);
}

static const char *topology_mismatch(const struct flavor_search *search,
                                     const struct resource_flavor *flavor,
                                     const struct topology_request *request)
{
	if (search->places_topology == ANSWER_NO)
		return NULL;
	if (!flavor->topology)
		return request && search->places_topology == ANSWER_YES
		           ? "it asks for a topology, and the flavor has no topologyName"
		           : NULL;
	if (!request)
		return topology_is_implied(search)
		           ? NULL
		           : "it has no topology annotation, which a flavor with a topologyName needs";
	const struct topology *topology =
		AS(topology, snapshot_find(search->snapshot, KIND_TOPOLOGY, NULL, flavor->topology));
	const char *missing = topology ? missing_level(request, topology) : NULL;
	if (missing)
		return arena_printf(search->arena, "it asks for the level %s, which Topology \"%s\" lacks",
		                    missing, flavor->topology);
	const char *misplaced = topology ? misplaced_slice_level(request, topology) : NULL;
	return misplaced ? arena_printf(search->arena,
	                                "its slices are of %s, which Topology \"%s\" has above the "
	                                "level that must hold them",
	                                misplaced, flavor->topology)
	                 : NULL;
}

static const char *find_mismatch(const struct flavor_search *search,
                                 const struct resource_group *group, const struct pod_set *set,
                                 struct assignment *tried)
{
	const struct resource_flavor *flavor = tried->flavor;
	const struct role *role = set->role;
	if (!flavor)
		return NULL;
	const char *unsuited = topology_mismatch(search, flavor, set->topology);
	tried->is_about_topology = unsuited;
	if (unsuited)
		return unsuited;
	toleration_span tolerations = role->spec->tolerations;
	if (kueue_has(search->release, FLAVOR_TOLERATES_OWN_TAINTS))
		EACH(toleration, flavor->tolerations)
			SPAN_APPEND(search->arena, tolerations, toleration);
	tried->taint = untolerated_taint(flavor->taints, tolerations);
	if (tried->taint)
		return arena_printf(search->arena, "it does not tolerate the taint %s",
		                    taint_text(search->arena, tried->taint));
	const char *unmet = unmet_selector(search, group, flavor, role->spec);
	return unmet ? arena_printf(search->arena, "it selects nodes with %s", unmet) : NULL;
}

quantity claimed_of(claim_list claims, const struct quota_cell *cell)
{
	quantity sum = 0;
	EACH_AT(claim, claims)
		sum += claim->cell == cell ? claim->amount : 0;
	return sum;
}

claim_list claims_by_cell(struct arena *arena, claim_list claims)
{
	claim_list merged = {0};
	EACH(claim, claims) {
		struct quota_claim *same = NULL;
		EACH_AT(known, merged)
			same = known->cell == claim.cell ? known : same;
		if (same) {
			same->amount += claim.amount;
			same->is_short |= claim.is_short;
		} else {
			PUSH(arena, merged, claim);
		}
	}
	return merged;
}

void charge_claims(claim_list claims, int sign)
{
	EACH_AT(claim, claims)
		quota_charge(claim->cell, sign * claim->amount);
}

static enum flavor_fit fit_in(const struct quota_cell *cell, quantity wanted)
{
	if (wanted > quota_potential(cell))
		return QUOTA_NEVER_FITS;
	if (wanted > 0 && wanted > quota_available(cell))
		return QUOTA_IN_USE;
	return cell->parent && cell->used + wanted > cell->nominal ? FITS_BY_BORROWING : FITS_IN_QUOTA;
}

bool may_evict_for(const struct flavor_search *search, const struct quota_cell *cell,
                   quantity wanted)
{
	const struct cluster_queue *queue = search->queue->object;
	if (wanted <= cell->nominal || queue->preempt_to_borrow ||
	    (search->shares_fairly && queue->reclaim_within_cohort))
		return true;
	const struct quota_node *holder = lowest_that_holds(cell, wanted);
	return holder && holder->parent && kueue_has(search->release, RECLAIMS_BY_HIERARCHY);
}

static struct flavor_rank rank_in(const struct flavor_search *search, struct quota_cell *cell,
                                  quantity wanted, enum flavor_fit fit)
{
	struct flavor_rank rank = {GRADE_FITS, borrowing_distance(cell, wanted)};
	if (fit >= FITS_BY_BORROWING)
		return rank;
	if (fit == QUOTA_NEVER_FITS || !may_evict_for(search, cell, wanted))
		return (struct flavor_rank){GRADE_OUT, 0};
	struct flavor_rank tried = search->try_evicting
	                               ? search->try_evicting(search, cell, wanted)
	                               : (struct flavor_rank){GRADE_NO_VICTIMS, rank.distance};
	if (kueue_has(search->release, TRIES_EVICTING_PER_FLAVOR))
		return tried;
	rank.grade = rank.distance || tried.grade == GRADE_PREEMPTS ? GRADE_PREEMPTS : GRADE_RECLAIMS;
	return rank;
}

static bool outranks(const struct flavor_search *search, struct flavor_rank a, struct flavor_rank b)
{
	struct version release = search->release;
	if (a.distance == b.distance || !a.grade || !b.grade)
		return a.grade > b.grade;
	enum grade last_resort =
		kueue_has(release, RANKS_NO_VICTIMS_LAST) ? GRADE_NO_VICTIMS : GRADE_OUT;
	int by_grade = COMPARE(a.grade, b.grade);
	if ((by_grade && LESSER(a.grade, b.grade) <= last_resort) ||
	    !kueue_has(release, RANKS_BY_BORROWING))
		return by_grade > 0;
	int by_distance = kueue_has(release, RANKS_BY_DISTANCE) ? COMPARE(b.distance, a.distance)
	                                                        : COMPARE(!a.distance, !b.distance);
	bool distance_leads =
		text_equal(search->queue->object->flavor_preference, kueue_has(release, SWAPS_PREFERENCES)
	                                                             ? "BorrowingOverPreemption"
	                                                             : "PreemptionOverBorrowing");
	return ((distance_leads && by_distance) || !by_grade ? by_distance : by_grade) > 0;
}

/* The pod sets that take one flavor together: one, or those of a pod set group. */
struct party {
	pod_set_list sets;
	resources total;
};

static struct assignment try_flavor(const struct flavor_search *search, claim_list earlier,
                                    const struct resource_group *group, const char *name,
                                    const struct party *party)
{
	struct assignment tried = {.fit = FLAVOR_MISMATCH, .flavor = flavor_named(search, name)};
	EACH_AT(set, party->sets) {
		tried.role = set->role;
		tried.mismatch = find_mismatch(search, group, set, &tried);
		if (tried.mismatch)
			return tried;
	}
	tried.fit = FITS_IN_QUOTA;
	tried.rank.grade = GRADE_FITS;
	EACH_AT(amount, party->total) {
		if (!strings_have(group->covered, amount->name))
			continue;
		struct quota_cell *cell = quota_cell(search->tree, search->queue, name, amount->name);
		quantity wanted = claimed_of(earlier, cell) + amount->value;
		enum flavor_fit fit = fit_in(cell, wanted);
		struct flavor_rank rank = rank_in(search, cell, wanted, fit);
		if (outranks(search, tried.rank, rank))
			tried.rank = rank;
		EACH_AT(set, party->sets)
			if (resources_find(set->total, amount->name))
				PUSH(search->arena, tried.claims,
				     (struct quota_claim){cell, set->role, resources_get(set->total, amount->name),
				                          rank.grade < GRADE_FITS});
		/* Of two resources that are as short, people look for the device. */
		if (fit < tried.fit || (fit == tried.fit && resource_is_extended(amount->name))) {
			tried.fit = fit;
			tried.resource = amount->name;
			tried.short_cell = cell;
		}
	}
	return tried;
}

static bool ends_scan(const struct cluster_queue *queue, struct flavor_rank rank)
{
	return rank.grade >= (queue->evicts_before_next_flavor ? GRADE_PREEMPTS : GRADE_FITS) &&
	       !(rank.distance && queue->next_flavor_before_borrowing);
}

/* Scans from `*at`, and moves that to where a later attempt resumes. */
static struct assignment choose_flavor(const struct flavor_search *search, claim_list earlier,
                                       const struct resource_group *group,
                                       const struct party *party, size_t *at)
{
	struct assignment best = {.fit = RESOURCE_NOT_COVERED, .role = party->sets.items[0].role};
	for (bool is_done = false; !is_done && *at < group->flavors.count; ++*at) {
		struct assignment tried =
			try_flavor(search, earlier, group, group->flavors.items[*at].flavor, party);
		is_done = ends_scan(search->queue->object, tried.rank);
		if (is_done ||
		    (tried.rank.grade || best.rank.grade ? outranks(search, tried.rank, best.rank)
		                                         : tried.fit > best.fit))
			best = tried;
	}
	*at %= group->flavors.count;
	return best;
}

static bool is_covered(const struct cluster_queue *queue, const char *resource)
{
	EACH_AT(group, queue->groups)
		if (group->flavors.count && strings_have(group->covered, resource))
			return true;
	return false;
}

static const char *uncovered_resource(const struct flavor_search *search, const struct pod_set *set)
{
	EACH_AT(amount, set->total)
		if (!search->ignores_uncovered && !is_covered(search->queue->object, amount->name) &&
		    (amount->value || !kueue_has(search->release, IGNORES_ZERO_REQUESTS)))
			return amount->name;
	return NULL;
}

static bool touches(const struct resource_group *group, resources total)
{
	EACH_AT(amount, total)
		if (group->flavors.count && strings_have(group->covered, amount->name))
			return true;
	return false;
}

/* With no sets if the pod set is in the party of an earlier one. */
static struct party party_at(const struct flavor_search *search, pod_set_list pod_sets,
                             size_t first)
{
	struct party party = {0};
	for (size_t i = 0; i < pod_sets.count; i++) {
		struct pod_set set = pod_sets.items[i];
		if (i != first && !are_grouped(set.topology, pod_sets.items[first].topology))
			continue;
		if (i < first)
			break;
		if (is_covered(search->queue->object, "pods"))
			set.total = resources_add(
				search->arena, set.total,
				resources_of(search->arena, "pods", set.role->replicas * QUANTITY_ONE));
		party.total = i == first ? set.total : resources_add(search->arena, party.total, set.total);
		PUSH(search->arena, party.sets, set);
	}
	return party;
}

/* Adds the party's flavors to `whole`. False if quota has nothing to do with its failing. */
static bool assign_party(const struct flavor_search *search, const struct party *party,
                         size_t *starts, struct assignment *whole)
{
	EACH_AT(set, party->sets) {
		const char *uncovered = uncovered_resource(search, set);
		if (uncovered) {
			*whole = (struct assignment){
				.fit = RESOURCE_NOT_COVERED, .role = set->role, .resource = uncovered};
			return false;
		}
	}
	EACH_AT(group, search->queue->object->groups) {
		size_t *at = starts++;
		if (!touches(group, party->total))
			continue;
		struct assignment chosen = choose_flavor(search, whole->claims, group, party, at);
		if (chosen.fit == FLAVOR_MISMATCH) {
			*whole = chosen;
			return false;
		}
		claim_list claims = whole->claims;
		struct flavor_rank rank = {LESSER(whole->rank.grade, chosen.rank.grade),
		                           GREATER(whole->rank.distance, chosen.rank.distance)};
		EACH(claim, chosen.claims) {
			PUSH(search->arena, claims, claim);
			if (!claim.is_short)
				rank.distance = GREATER(
					rank.distance, borrowing_distance(claim.cell, claimed_of(claims, claim.cell)));
		}
		if (chosen.fit < whole->fit)
			*whole = chosen;
		whole->claims = claims;
		whole->rank = rank;
	}
	return true;
}

struct assignment assign_flavors(const struct flavor_search *search, pod_set_list pod_sets)
{
	size_t groups = search->queue->object->groups.count, resumed = 0;
	size_t *starts =
		search->starts ? search->starts : NEW_ARRAY(search->arena, size_t, pod_sets.count * groups);
	struct assignment whole = {.fit = FITS_IN_QUOTA, .rank.grade = GRADE_FITS};
	for (size_t i = 0; i < pod_sets.count; i++) {
		struct party party = party_at(search, pod_sets, i);
		if (!assign_party(search, &party, starts + i * groups, &whole))
			break;
		resumed += whole.rank.grade ? groups : 0;
	}
	/* Kueue stops at a pod set that gets no flavor; that one, and those after it, start over. */
	for (size_t i = resumed; i < pod_sets.count * groups; i++)
		starts[i] = 0;
	return whole;
}
