#include "rules/nodes/constraints.h"

#include "core/base/text.h"

static bool shares_labels(struct strings keys, const struct task *owner, const struct task *other)
{
	EACH(key, keys) {
		const char *value = label_value(owner->labels, key);
		if (value && !text_equal(value, label_value(other->labels, key)))
			return false;
	}
	return true;
}

static bool term_reaches(const struct world *world, const struct pod_term *term,
                         const struct task *owner, const struct job_state *other)
{
	if (!term->namespaces.count && !term->namespace_selector.items)
		return other->tenancy == owner->job_state->tenancy;
	const char *namespace = other->namespace;
	const struct object *object = snapshot_find(world->snapshot, KIND_NAMESPACE, NULL, namespace);
	return strings_have(term->namespaces, namespace) ||
	       selector_matches(term->namespace_selector, object ? object->labels : (label_set){0});
}

static bool term_matches(const struct world *world, const struct pod_term *term,
                         const struct task *owner, const struct task *other)
{
	return term_reaches(world, term, owner, other->job_state) &&
	       selector_matches(term->pods, other->labels) &&
	       shares_labels(term->match_label_keys, owner, other);
}

static const struct node_state *whereabouts(const struct packing *packing, const struct task *task,
                                            const struct task *other,
                                            const struct node_filter *filter)
{
	if (other->trial_node)
		return other->trial_node;
	/* On empty nodes the job's own pods are all placed anew. */
	bool counts = sees_bound_pods(packing, filter) &&
	              !(packing->on_empty && other->job_state == task->job_state);
	return counts ? other->node_state : NULL;
}

/* Those on trial come last, and only once, though some may be on a node as well. */
static task_list with_those_on_trial(const struct packing *packing, task_list placed)
{
	task_list all = {0};
	if (!packing->on_trial.count)
		return placed;
	EACH(task, placed)
		if (!task->trial_node)
			PUSH(packing->arena, all, task);
	EACH(task, packing->on_trial)
		PUSH(packing->arena, all, task);
	return all;
}

static task_list pods_to_count(const struct packing *packing, selector pods,
                               const struct node_filter *filter)
{
	return with_those_on_trial(packing, sees_bound_pods(packing, filter)
	                                        ? placed_candidates(packing->world, pods)
	                                        : (task_list){0});
}

static struct constraint over_domains(const struct packing *packing, struct constraint constraint)
{
	constraint.domains = domains_of(packing->world, constraint.key);
	constraint.counts = NEW_ARRAY(packing->arena, uint32_t, constraint.domains->count + 1);
	return constraint;
}

static void count_pod(struct arena *arena, struct constraint *constraint,
                      const struct node_state *node_state)
{
	uint32_t domain = constraint->domains->of_node[node_state->index];
	if (!domain)
		return;
	if (!constraint->counts[domain]++)
		PUSH(arena, constraint->occupied, domain);
	constraint->total++;
}

static void find_fewest(struct constraint *constraint)
{
	size_t occupied = constraint->occupied.count;
	constraint->fewest = 0;
	if (occupied < constraint->eligible || (int64_t)occupied < constraint->min_domains)
		return;
	constraint->fewest = SIZE_MAX;
	EACH(domain, constraint->occupied)
		constraint->fewest = LESSER(constraint->fewest, constraint->counts[domain]);
}

static void add_terms(const struct packing *packing, const struct task *task,
                      const struct node_filter *filter, constraint_list *constraints)
{
	struct world *world = packing->world;
	bool attracts = filter == &pod_affinity_filter;
	pod_term_span terms = attracts ? task->shape->spec->affinity : task->shape->spec->anti_affinity;
	EACH_AT(term, terms) {
		struct constraint constraint = {.filter = filter,
		                                .key = term->topology_key,
		                                .counts_itself = term_matches(world, term, task, task)};
		bool left_to_sibling = false;
		EACH(sibling, packing->siblings)
			left_to_sibling |=
				attracts && !constraint.counts_itself && term_matches(world, term, task, sibling);
		if (left_to_sibling)
			continue;
		constraint = over_domains(packing, constraint);
		task_list others = pods_to_count(packing, term->pods, filter);
		EACH(other, others) {
			const struct node_state *node_state = whereabouts(packing, task, other, filter);
			if (node_state && term_matches(world, term, task, other))
				count_pod(packing->arena, &constraint, node_state);
		}
		PUSH(packing->arena, *constraints, constraint);
	}
}

/* Anti-affinity works both ways: a pod that is there already keeps away those that it names. */
static void add_repellers(const struct packing *packing, const struct task *task,
                          constraint_list *constraints)
{
	size_t first = constraints->count;
	task_list repellers = with_those_on_trial(
		packing, packing->on_empty ? (task_list){0} : placed_repellers(packing->world));
	const struct pod_term *last = NULL;
	const struct tenancy *last_tenancy = NULL;
	bool matches = false;
	EACH(other, repellers) {
		const struct node_state *node_state =
			whereabouts(packing, task, other, &pod_anti_affinity_filter);
		EACH_AT(term, other->shape->spec->anti_affinity) {
			/* Equal terms are pooled at one address, and most repellers have the same. */
			if (term != last || other->job_state->tenancy != last_tenancy ||
			    term->match_label_keys.count)
				matches = term_matches(packing->world, term, other, task);
			last = term;
			last_tenancy = other->job_state->tenancy;
			if (!node_state || !matches)
				continue;
			size_t at = first;
			while (at < constraints->count &&
			       !text_equal(constraints->items[at].key, term->topology_key))
				at++;
			if (at == constraints->count)
				PUSH(packing->arena, *constraints,
				     over_domains(packing, (struct constraint){.filter = &pod_anti_affinity_filter,
				                                               .key = term->topology_key}));
			count_pod(packing->arena, &constraints->items[at], node_state);
		}
	}
}

static bool spread_covers(const struct spread *spread, const struct task *task,
                          const struct node_state *node_state)
{
	const struct pod_spec *spec = task->shape->spec;
	return (text_equal(spread->affinity_policy, "Ignore") || node_is_selected(node_state, spec)) &&
	       !(text_equal(spread->taints_policy, "Honor") &&
	         untolerated_taint(node_state->node->taints, spec->tolerations));
}

static size_t eligible_domains(const struct packing *packing, const struct task *task,
                               const struct spread *spread, const struct domains *domains)
{
	struct node_policy policy = {
		.filters =
			(text_equal(spread->affinity_policy, "Ignore") ? 0 : filter_bit(&selector_filter)) |
			(text_equal(spread->taints_policy, "Honor") ? filter_bit(&taint_filter) : 0)};
	const node_state_list *node_states =
		matching_nodes(&(struct node_query){packing->world, &policy, task});
	if (node_states->count == packing->world->node_states.count)
		return domains->count;
	bool *is_counted = NEW_ARRAY(packing->arena, bool, domains->count + 1);
	size_t count = 0;
	EACH(node_state, *node_states) {
		uint32_t domain = domains->of_node[node_state->index];
		count += domain && !is_counted[domain];
		is_counted[domain] = true;
	}
	return count;
}

static struct constraint spread_constraint(const struct packing *packing, const struct task *task,
                                           const struct spread *spread)
{
	struct constraint constraint = {.filter = &spread_filter,
	                                .key = spread->topology_key,
	                                .counts_itself = selector_matches(spread->pods, task->labels),
	                                .max_skew = spread->max_skew,
	                                .min_domains = spread->min_domains};
	constraint = over_domains(packing, constraint);
	constraint.eligible = eligible_domains(packing, task, spread, constraint.domains);
	task_list neighbours = pods_to_count(packing, spread->pods, &spread_filter);
	EACH(other, neighbours) {
		const struct node_state *node_state = whereabouts(packing, task, other, &spread_filter);
		if (node_state && other->job_state->tenancy == task->job_state->tenancy &&
		    other->state != TASK_RELEASING && selector_matches(spread->pods, other->labels) &&
		    shares_labels(spread->match_label_keys, task, other) &&
		    spread_covers(spread, task, node_state))
			count_pod(packing->arena, &constraint, node_state);
	}
	find_fewest(&constraint);
	return constraint;
}

static void add_affinity(const struct packing *packing, const struct task *task,
                         constraint_list *constraints)
{
	add_terms(packing, task, &pod_affinity_filter, constraints);
}

static void add_anti_affinity(const struct packing *packing, const struct task *task,
                              constraint_list *constraints)
{
	add_terms(packing, task, &pod_anti_affinity_filter, constraints);
	add_repellers(packing, task, constraints);
}

static void add_spreads(const struct packing *packing, const struct task *task,
                        constraint_list *constraints)
{
	EACH_AT(spread, task->shape->spec->spreads)
		PUSH(packing->arena, *constraints, spread_constraint(packing, task, spread));
}

const struct node_filter pod_affinity_filter = {
	.key = "pod affinity",
	.cause = CAUSE_NO_MATCHING_NODE,
	.cleared_by = CLEARED_BY_TIME,
	.add_constraints = add_affinity,
};
const struct node_filter pod_anti_affinity_filter = {
	.key = "pod anti-affinity",
	.cause = CAUSE_NO_MATCHING_NODE,
	.cleared_by = CLEARED_BY_EVICTION,
	.add_constraints = add_anti_affinity,
};
const struct node_filter spread_filter = {
	.key = "topology spread",
	.cause = CAUSE_NO_MATCHING_NODE,
	.cleared_by = CLEARED_BY_EVICTION,
	.add_constraints = add_spreads,
};

constraint_list constraints_for(const struct packing *packing, const struct task *task)
{
	constraint_list constraints = {0};
	EACH_FILTER(filter, packing->policy)
		if (filter->add_constraints)
			filter->add_constraints(packing, task, &constraints);
	return constraints;
}

static bool allows(const struct constraint *constraint, const struct node_state *node_state)
{
	uint32_t domain = constraint->domains->of_node[node_state->index];
	if (!domain)
		return constraint->filter == &pod_anti_affinity_filter;
	size_t count = constraint->counts[domain];
	if (constraint->filter == &pod_anti_affinity_filter)
		return !count;
	if (constraint->filter == &pod_affinity_filter)
		return count || (!constraint->total && constraint->counts_itself);
	return (int64_t)(count + constraint->counts_itself - LESSER(constraint->fewest, count)) <=
	       constraint->max_skew;
}

const struct constraint *constraint_against(constraint_list constraints,
                                            const struct node_state *node_state)
{
	EACH_AT(constraint, constraints)
		if (!allows(constraint, node_state))
			return constraint;
	return NULL;
}

void constraints_note_placed(struct arena *arena, constraint_list constraints,
                             const struct node_state *node_state)
{
	EACH_AT(constraint, constraints) {
		if (constraint->counts_itself)
			count_pod(arena, constraint, node_state);
		if (constraint->filter == &spread_filter)
			find_fewest(constraint);
	}
}

const char *constraints_open_key(constraint_list constraints)
{
	EACH_AT(constraint, constraints)
		if (constraint->filter == &pod_affinity_filter && constraint->counts_itself &&
		    !constraint->total)
			return constraint->key;
	return NULL;
}
