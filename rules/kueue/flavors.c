#include "rules/kueue/flavors.h"

#include "core/base/text.h"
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

static const char *find_mismatch(const struct flavor_search *search,
                                 const struct resource_group *group, struct assignment *tried)
{
	const struct resource_flavor *flavor = tried->flavor;
	const struct role *role = tried->role;
	if (!flavor)
		return NULL;
	if (search->places_topology && !flavor->topology &&
	    (label_value(role->annotations, KUEUE_REQUIRED_TOPOLOGY) ||
	     label_value(role->annotations, "kueue.x-k8s.io/podset-preferred-topology")))
		return "it asks for a topology, and the flavor has no topologyName";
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

static enum flavor_fit fit_in(const struct quota_cell *cell, quantity wanted)
{
	if (wanted > quota_potential(cell))
		return QUOTA_NEVER_FITS;
	if (wanted > 0 && wanted > quota_available(cell))
		return QUOTA_IN_USE;
	return cell->parent && cell->used + wanted > cell->nominal ? FITS_BY_BORROWING : FITS_IN_QUOTA;
}

static struct assignment try_flavor(const struct flavor_search *search, claim_list earlier,
                                    const struct resource_group *group, const char *name,
                                    const struct pod_set *set)
{
	struct assignment tried = {
		.fit = FITS_IN_QUOTA, .role = set->role, .flavor = flavor_named(search, name)};
	tried.mismatch = find_mismatch(search, group, &tried);
	if (tried.mismatch) {
		tried.fit = FLAVOR_MISMATCH;
		return tried;
	}
	EACH_AT(amount, set->total) {
		if (!strings_have(group->covered, amount->name))
			continue;
		struct quota_cell *cell = quota_cell(search->tree, search->queue, name, amount->name);
		enum flavor_fit fit = fit_in(cell, claimed_of(earlier, cell) + amount->value);
		PUSH(search->arena, tried.claims, (struct quota_claim){cell, set->role, amount->value});
		/* Of two resources that are as short, people look for the device. */
		if (fit < tried.fit || (fit == tried.fit && resource_is_extended(amount->name))) {
			tried.fit = fit;
			tried.resource = amount->name;
			tried.short_cell = cell;
		}
	}
	return tried;
}

static struct assignment choose_flavor(const struct flavor_search *search, claim_list earlier,
                                       const struct resource_group *group,
                                       const struct pod_set *set)
{
	enum flavor_fit enough =
		search->queue->object->next_flavor_before_borrowing ? FITS_IN_QUOTA : FITS_BY_BORROWING;
	struct assignment best = {.fit = RESOURCE_NOT_COVERED, .role = set->role};
	EACH_AT(quota, group->flavors) {
		struct assignment tried = try_flavor(search, earlier, group, quota->flavor, set);
		if (tried.fit > best.fit)
			best = tried;
		if (best.fit >= enough)
			break;
	}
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

static bool touches(const struct resource_group *group, const struct pod_set *set)
{
	EACH_AT(amount, set->total)
		if (group->flavors.count && strings_have(group->covered, amount->name))
			return true;
	return false;
}

struct assignment assign_flavors(const struct flavor_search *search, pod_set_list pod_sets)
{
	const struct cluster_queue *queue = search->queue->object;
	struct assignment worst = {.fit = FITS_IN_QUOTA};
	claim_list claims = {0};
	EACH(set, pod_sets) {
		if (is_covered(queue, "pods"))
			set.total = resources_add(
				search->arena, set.total,
				resources_of(search->arena, "pods", set.role->replicas * QUANTITY_ONE));
		const char *uncovered = uncovered_resource(search, &set);
		if (uncovered)
			return (struct assignment){
				.fit = RESOURCE_NOT_COVERED, .role = set.role, .resource = uncovered};
		EACH_AT(group, queue->groups) {
			if (!touches(group, &set))
				continue;
			struct assignment chosen = choose_flavor(search, claims, group, &set);
			if (chosen.fit == FLAVOR_MISMATCH)
				return chosen;
			EACH(claim, chosen.claims)
				PUSH(search->arena, claims, claim);
			if (chosen.fit < worst.fit)
				worst = chosen;
		}
	}
	worst.claims = claims;
	return worst;
}
