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

static const struct node_state *whereabouts(const struct context *context, const struct task *task,
                                            const struct task *other, bool attracts)
{
	if (other->trial_node)
		return other->trial_node;
	bool counts = !context->on_empty || (attracts && other->job_state != task->job_state);
	return counts ? other->node_state : NULL;
}

/* Those on trial come last, and only once, though some may be on a node as well. */
static task_list with_those_on_trial(const struct context *context, task_list placed)
{
	task_list all = {0};
	if (!context->on_trial.count)
		return placed;
	EACH(task, placed)
		if (!task->trial_node)
			PUSH(context->arena, all, task);
	EACH(task, context->on_trial)
		PUSH(context->arena, all, task);
	return all;
}

static task_list pods_to_count(const struct context *context, selector pods, bool attracts)
{
	bool bound_count = attracts || !context->on_empty;
	return with_those_on_trial(context, bound_count ? placed_candidates(context->world, pods)
	                                                : (task_list){0});
}

static struct constraint over_domains(const struct context *context, struct constraint constraint)
{
	constraint.domains = domains_of(context->world, constraint.key);
	constraint.counts = NEW_ARRAY(context->arena, uint32_t, constraint.domains->count + 1);
	return constraint;
}

static void count_pod(struct arena *arena, struct constraint *constraint,
                      const struct node_state *node_state)
{
	uint32_t domain = constraint->domains->of_host[node_state->index];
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

static void add_terms(const struct context *context, const struct task *task, bool attracts,
                      constraint_list *constraints)
{
	struct world *world = context->world;
	pod_term_span terms = attracts ? task->shape->spec->affinity : task->shape->spec->anti_affinity;
	EACH_AT(term, terms) {
		struct constraint constraint = {.type = attracts ? ATTRACTS : REPELS,
		                                .key = term->topology_key,
		                                .counts_itself = term_matches(world, term, task, task)};
		bool left_to_sibling = false;
		EACH(sibling, context->siblings)
			left_to_sibling |=
				attracts && !constraint.counts_itself && term_matches(world, term, task, sibling);
		if (left_to_sibling)
			continue;
		constraint = over_domains(context, constraint);
		task_list others = pods_to_count(context, term->pods, attracts);
		EACH(other, others) {
			const struct node_state *node_state = whereabouts(context, task, other, attracts);
			if (node_state && term_matches(world, term, task, other))
				count_pod(context->arena, &constraint, node_state);
		}
		PUSH(context->arena, *constraints, constraint);
	}
}

/* Anti-affinity works both ways: a pod that is there already keeps away those that it names. */
static void add_repellers(const struct context *context, const struct task *task,
                          constraint_list *constraints)
{
	size_t first = constraints->count;
	task_list repellers = with_those_on_trial(
		context, context->on_empty ? (task_list){0} : placed_repellers(context->world));
	const struct pod_term *last = NULL;
	const struct tenancy *last_tenancy = NULL;
	bool matches = false;
	EACH(other, repellers) {
		const struct node_state *node_state = whereabouts(context, task, other, false);
		EACH_AT(term, other->shape->spec->anti_affinity) {
			/* Equal terms are pooled at one address, and most repellers have the same. */
			if (term != last || other->job_state->tenancy != last_tenancy ||
			    term->match_label_keys.count)
				matches = term_matches(context->world, term, other, task);
			last = term;
			last_tenancy = other->job_state->tenancy;
			if (!node_state || !matches)
				continue;
			size_t at = first;
			while (at < constraints->count &&
			       !text_equal(constraints->items[at].key, term->topology_key))
				at++;
			if (at == constraints->count)
				PUSH(context->arena, *constraints,
				     over_domains(context,
				                  (struct constraint){.type = REPELS, .key = term->topology_key}));
			count_pod(context->arena, &constraints->items[at], node_state);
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

static size_t eligible_domains(const struct context *context, const struct task *task,
                               const struct spread *spread, const struct domains *domains)
{
	struct node_policy policy = {
		.filters = (text_equal(spread->affinity_policy, "Ignore") ? 0 : FILTER_SELECTORS) |
	               (text_equal(spread->taints_policy, "Honor") ? FILTER_TAINTS : 0)};
	const node_state_list *node_states =
		matching_nodes(context->world, &policy, &(struct pod_shape){.spec = task->shape->spec});
	if (node_states->count == context->world->node_states.count)
		return domains->count;
	bool *is_counted = NEW_ARRAY(context->arena, bool, domains->count + 1);
	size_t count = 0;
	EACH(node_state, *node_states) {
		uint32_t domain = domains->of_host[node_state->index];
		count += domain && !is_counted[domain];
		is_counted[domain] = true;
	}
	return count;
}

static struct constraint spread_constraint(const struct context *context, const struct task *task,
                                           const struct spread *spread)
{
	struct constraint constraint = {.type = SPREADS,
	                                .key = spread->topology_key,
	                                .counts_itself = selector_matches(spread->pods, task->labels),
	                                .max_skew = spread->max_skew,
	                                .min_domains = spread->min_domains};
	constraint = over_domains(context, constraint);
	constraint.eligible = eligible_domains(context, task, spread, constraint.domains);
	task_list neighbours = pods_to_count(context, spread->pods, false);
	EACH(other, neighbours) {
		const struct node_state *node_state = whereabouts(context, task, other, false);
		if (node_state && other->job_state->tenancy == task->job_state->tenancy &&
		    other->state != TASK_RELEASING && selector_matches(spread->pods, other->labels) &&
		    shares_labels(spread->match_label_keys, task, other) &&
		    spread_covers(spread, task, node_state))
			count_pod(context->arena, &constraint, node_state);
	}
	find_fewest(&constraint);
	return constraint;
}

constraint_list constraints_for(const struct context *context, const struct task *task)
{
	constraint_list constraints = {0};
	if (context->policy->filters & FILTER_POD_AFFINITY) {
		add_terms(context, task, true, &constraints);
		add_terms(context, task, false, &constraints);
		add_repellers(context, task, &constraints);
	}
	if (context->policy->filters & FILTER_SPREAD)
		EACH_AT(spread, task->shape->spec->spreads)
			PUSH(context->arena, constraints, spread_constraint(context, task, spread));
	return constraints;
}

static bool allows(const struct constraint *constraint, const struct node_state *node_state)
{
	uint32_t domain = constraint->domains->of_host[node_state->index];
	if (!domain)
		return constraint->type == REPELS;
	size_t count = constraint->counts[domain];
	if (constraint->type == REPELS)
		return !count;
	if (constraint->type == ATTRACTS)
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
		if (constraint->type == SPREADS)
			find_fewest(constraint);
	}
}

const char *constraints_open_key(constraint_list constraints)
{
	EACH_AT(constraint, constraints)
		if (constraint->type == ATTRACTS && constraint->counts_itself && !constraint->total)
			return constraint->key;
	return NULL;
}
