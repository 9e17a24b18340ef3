#include "rules/nodes/constraints.h"

#include "core/base/text.h"

/* Whether the other pod has the owner's value under every key, or if not `alike`, under none. */
static bool compares(struct strings keys, const struct task *owner, const struct task *other,
                     bool alike)
{
	EACH(key, keys) {
		const char *value = label_value(owner->labels, key);
		if (value && text_equal(value, label_value(other->labels, key)) != alike)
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

bool term_matches(const struct world *world, const struct pod_term *term, const struct task *owner,
                  const struct task *other)
{
	return term_reaches(world, term, owner, other->job_state) &&
	       selector_matches(term->pods, other->labels) &&
	       compares(term->match_label_keys, owner, other, true) &&
	       compares(term->mismatch_label_keys, owner, other, false);
}

/* A pod attracts another only if it meets all of that one's affinity terms at once. */
static bool attracts(const struct world *world, const struct task *task, const struct task *other)
{
	EACH_AT(term, task->shape->spec->affinity)
		if (!term_matches(world, term, task, other))
			return false;
	return true;
}

static bool has_spread_keys(const struct pod_spec *spec, const struct node_state *node_state)
{
	EACH_AT(spread, spec->spreads)
		if (!label_value(node_state->node->meta.labels, spread->topology_key))
			return false;
	return true;
}

static bool spread_covers(const struct spread *spread, const struct task *task,
                          const struct node_state *node_state)
{
	const struct pod_spec *spec = task->shape->spec;
	return (text_equal(spread->affinity_policy, "Ignore") || node_is_selected(node_state, spec)) &&
	       !(text_equal(spread->taints_policy, "Honor") &&
	         untolerated_taint(node_state->node->taints, spec->tolerations)) &&
	       has_spread_keys(spec, node_state);
}

/* For a constraint of the pod's own. */
static bool counts(const struct world *world, const struct constraint *constraint,
                   const struct task *task, struct placement other)
{
	const struct spread *spread = constraint->spread;
	if (constraint->filter == &pod_affinity_filter)
		return attracts(world, task, other.task);
	if (!spread)
		return term_matches(world, constraint->term, task, other.task);
	return other.task->job_state->tenancy == task->job_state->tenancy &&
	       selector_matches(spread->pods, other.task->labels) &&
	       compares(spread->match_label_keys, task, other.task, true) &&
	       spread_covers(spread, task, other.node_state);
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
	size_t empty = constraint->eligible - LESSER(constraint->occupied.count, constraint->eligible);
	constraint->fewest = empty ? 0 : INT32_MAX;
	constraint->next_fewest = empty > 1 ? 0 : INT32_MAX;
	for (size_t i = 0; empty < 2 && i < constraint->occupied.count; i++) {
		int64_t count = constraint->counts[constraint->occupied.items[i]];
		constraint->next_fewest =
			LESSER(constraint->next_fewest, GREATER(constraint->fewest, count));
		constraint->fewest = LESSER(constraint->fewest, count);
	}
}

static void count_pods(const struct packing *packing, const struct task *task,
                       struct constraint *constraint, selector pods)
{
	task_list others = pods_to_count(packing, pods, constraint->filter);
	EACH(other, others) {
		struct placement at = {other, whereabouts(packing, task, other, constraint->filter)};
		if (at.node_state && !(constraint->spread && other->state == TASK_RELEASING) &&
		    counts(packing->world, constraint, task, at))
			count_pod(packing->arena, constraint, at.node_state);
	}
}

static void add_terms(const struct packing *packing, const struct task *task,
                      const struct node_filter *filter, pod_term_span terms,
                      constraint_list *constraints)
{
	EACH_AT(term, terms) {
		struct constraint constraint = over_domains(
			packing,
			(struct constraint){.filter = filter, .key = term->topology_key, .term = term});
		constraint.counts_itself =
			counts(packing->world, &constraint, task, (struct placement){task, NULL});
		count_pods(packing, task, &constraint, term->pods);
		PUSH(packing->arena, *constraints, constraint);
	}
}

/* All the pods that repel it by one key share a constraint. */
static struct constraint *repulsion(const struct packing *packing, constraint_list *constraints,
                                    const char *key)
{
	EACH_AT(known, *constraints)
		if (!known->term && !known->spread && text_equal(known->key, key))
			return known;
	PUSH(packing->arena, *constraints,
	     over_domains(packing,
	                  (struct constraint){.filter = &pod_anti_affinity_filter, .key = key}));
	return &constraints->items[constraints->count - 1];
}

/* Anti-affinity works both ways: a pod that is there already keeps away those that it names. */
static void add_repellers(const struct packing *packing, const struct task *task,
                          constraint_list *constraints)
{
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
			    term->match_label_keys.count || term->mismatch_label_keys.count)
				matches = term_matches(packing->world, term, other, task);
			last = term;
			last_tenancy = other->job_state->tenancy;
			if (node_state && matches)
				count_pod(packing->arena, repulsion(packing, constraints, term->topology_key),
				          node_state);
		}
	}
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
	const struct pod_spec *spec = task->shape->spec;
	if (node_states->count == packing->world->node_states.count && spec->spreads.count == 1)
		return domains->count;
	bool *is_counted = NEW_ARRAY(packing->arena, bool, domains->count + 1);
	size_t count = 0;
	EACH(node_state, *node_states) {
		uint32_t domain =
			has_spread_keys(spec, node_state) ? domains->of_node[node_state->index] : 0;
		count += domain && !is_counted[domain];
		is_counted[domain] = true;
	}
	return count;
}

/* A selector that selects every pod counts none of those on the nodes. */
static bool selects_all(const struct spread *spread, const struct task *task)
{
	EACH(key, spread->match_label_keys)
		if (label_value(task->labels, key))
			return false;
	return !spread->pods.count;
}

static struct constraint spread_constraint(const struct packing *packing, const struct task *task,
                                           const struct spread *spread)
{
	struct constraint constraint = over_domains(
		packing, (struct constraint){
					 .filter = &spread_filter, .key = spread->topology_key, .spread = spread});
	constraint.eligible = eligible_domains(packing, task, spread, constraint.domains);
	if (!selects_all(spread, task)) {
		constraint.counts_itself = selector_matches(spread->pods, task->labels);
		count_pods(packing, task, &constraint, spread->pods);
	}
	find_fewest(&constraint);
	return constraint;
}

static void add_affinity(const struct packing *packing, const struct task *task,
                         constraint_list *constraints)
{
	pod_term_span terms = task->shape->spec->affinity;
	if (!terms.count)
		return;
	EACH(sibling, packing->siblings)
		if (attracts(packing->world, task, sibling) && !attracts(packing->world, task, task))
			return;
	add_terms(packing, task, &pod_affinity_filter, terms, constraints);
}

static void add_anti_affinity(const struct packing *packing, const struct task *task,
                              constraint_list *constraints)
{
	add_terms(packing, task, &pod_anti_affinity_filter, task->shape->spec->anti_affinity,
	          constraints);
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

static bool spread_allows(const struct constraint *constraint, int64_t count)
{
	int64_t elsewhere = count == constraint->fewest ? constraint->next_fewest : constraint->fewest;
	count += constraint->supposed;
	int64_t fewest = (int64_t)constraint->eligible < constraint->spread->min_domains
	                     ? 0
	                     : LESSER(elsewhere, count);
	return count + constraint->counts_itself - fewest <= constraint->spread->max_skew;
}

static bool allows(constraint_list all, const struct constraint *constraint,
                   const struct node_state *node_state)
{
	uint32_t domain = constraint->domains->of_node[node_state->index];
	if (!domain)
		return constraint->filter == &pod_anti_affinity_filter;
	int64_t count = constraint->counts[domain];
	if (constraint->spread)
		return spread_allows(constraint, count);
	if (constraint->filter == &pod_anti_affinity_filter)
		return !(count + constraint->supposed);
	return count + constraint->supposed || constraints_open_key(all);
}

const struct constraint *constraint_against(constraint_list constraints,
                                            const struct node_state *node_state)
{
	EACH_AT(constraint, constraints)
		if (!allows(constraints, constraint, node_state))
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

bool constraints_suppose(const struct packing *packing, const struct task *task,
                         constraint_list *constraints, struct placement other, int sign)
{
	size_t index = other.node_state->index;
	bool is_in_the_way = false;
	EACH_AT(constraint, *constraints) {
		if (!(constraint->term || constraint->spread) || !constraint->domains->of_node[index] ||
		    !counts(packing->world, constraint, task, other))
			continue;
		constraint->supposed += sign;
		is_in_the_way = is_in_the_way || constraint->filter != &pod_affinity_filter;
	}
	EACH_AT(term, other.task->shape->spec->anti_affinity) {
		if (!(packing->policy->filters & filter_bit(&pod_anti_affinity_filter)) ||
		    !term_matches(packing->world, term, other.task, task))
			continue;
		repulsion(packing, constraints, term->topology_key)->supposed += sign;
		is_in_the_way = true;
	}
	return is_in_the_way;
}

void constraints_suppose_nothing(constraint_list constraints)
{
	EACH_AT(constraint, constraints)
		constraint->supposed = 0;
}

const char *constraints_open_key(constraint_list constraints)
{
	const char *key = NULL;
	EACH_AT(constraint, constraints) {
		if (constraint->filter != &pod_affinity_filter)
			continue;
		if (!constraint->counts_itself || constraint->total + constraint->supposed)
			return NULL;
		key = key ? key : constraint->key;
	}
	return key;
}
