#include "rules/nodes/constraints.h"

#include "core/text.h"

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
                         const struct task *owner, const struct work *other)
{
	if (!term->namespaces.count && !term->namespace_selector.items)
		return other->tenancy == owner->work->tenancy;
	const char *namespace = other->namespace;
	const struct object *object = snapshot_find(world->snapshot, KIND_NAMESPACE, NULL, namespace);
	return strings_have(term->namespaces, namespace) ||
	       selector_matches(term->namespace_selector, object ? object->labels : (label_set){0});
}

static bool term_matches(const struct world *world, const struct pod_term *term,
                         const struct task *owner, const struct task *other)
{
	return term_reaches(world, term, owner, other->work) &&
	       selector_matches(term->pods, other->labels) &&
	       shares_labels(term->match_label_keys, owner, other);
}

static const struct host *whereabouts(const struct surroundings *surroundings,
                                      const struct task *task, const struct task *other,
                                      bool attracts)
{
	if (other->trial_host)
		return other->trial_host;
	bool counts = !surroundings->on_empty || (attracts && other->work != task->work);
	return counts ? other->host : NULL;
}

/* Those on trial come last, and only once, though some may be on a node as well. */
static task_list with_those_on_trial(const struct surroundings *surroundings, task_list placed)
{
	task_list all = {0};
	if (!surroundings->on_trial.count)
		return placed;
	EACH(task, placed)
		if (!task->trial_host)
			PUSH(surroundings->arena, all, task);
	EACH(task, surroundings->on_trial)
		PUSH(surroundings->arena, all, task);
	return all;
}

static task_list pods_to_count(const struct surroundings *surroundings, selector pods,
                               bool attracts)
{
	bool bound_count = attracts || !surroundings->on_empty;
	return with_those_on_trial(
		surroundings, bound_count ? placed_candidates(surroundings->world, pods) : (task_list){0});
}

static struct constraint over_domains(const struct surroundings *surroundings,
                                      struct constraint constraint)
{
	constraint.domains = domains_of(surroundings->world, constraint.key);
	constraint.counts = NEW_ARRAY(surroundings->arena, uint32_t, constraint.domains->count + 1);
	return constraint;
}

static void count_pod(struct arena *arena, struct constraint *constraint, const struct host *host)
{
	uint32_t domain = constraint->domains->of_host[host->index];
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

static void add_terms(const struct surroundings *surroundings, const struct task *task,
                      bool attracts, constraint_list *constraints)
{
	struct world *world = surroundings->world;
	pod_term_span terms = attracts ? task->shape->spec->affinity : task->shape->spec->anti_affinity;
	EACH_AT(term, terms) {
		struct constraint constraint = {.type = attracts ? ATTRACTS : REPELS,
		                                .key = term->topology_key,
		                                .counts_itself = term_matches(world, term, task, task)};
		bool left_to_sibling = false;
		EACH(sibling, surroundings->siblings)
			left_to_sibling |=
				attracts && !constraint.counts_itself && term_matches(world, term, task, sibling);
		if (left_to_sibling)
			continue;
		constraint = over_domains(surroundings, constraint);
		task_list others = pods_to_count(surroundings, term->pods, attracts);
		EACH(other, others) {
			const struct host *host = whereabouts(surroundings, task, other, attracts);
			if (host && term_matches(world, term, task, other))
				count_pod(surroundings->arena, &constraint, host);
		}
		PUSH(surroundings->arena, *constraints, constraint);
	}
}

/* Anti-affinity works both ways: a pod that is there already keeps away those that it names. */
static void add_repellers(const struct surroundings *surroundings, const struct task *task,
                          constraint_list *constraints)
{
	size_t first = constraints->count;
	task_list repellers = with_those_on_trial(
		surroundings,
		surroundings->on_empty ? (task_list){0} : placed_repellers(surroundings->world));
	const struct pod_term *last = NULL;
	const struct tenancy *last_tenancy = NULL;
	bool matches = false;
	EACH(other, repellers) {
		const struct host *host = whereabouts(surroundings, task, other, false);
		EACH_AT(term, other->shape->spec->anti_affinity) {
			/* Equal terms are pooled at one address, and most repellers have the same. */
			if (term != last || other->work->tenancy != last_tenancy ||
			    term->match_label_keys.count)
				matches = term_matches(surroundings->world, term, other, task);
			last = term;
			last_tenancy = other->work->tenancy;
			if (!host || !matches)
				continue;
			size_t at = first;
			while (at < constraints->count &&
			       !text_equal(constraints->items[at].key, term->topology_key))
				at++;
			if (at == constraints->count)
				PUSH(surroundings->arena, *constraints,
				     over_domains(surroundings,
				                  (struct constraint){.type = REPELS, .key = term->topology_key}));
			count_pod(surroundings->arena, &constraints->items[at], host);
		}
	}
}

static bool spread_covers(const struct spread *spread, const struct task *task,
                          const struct host *host)
{
	const struct pod_spec *spec = task->shape->spec;
	return (text_equal(spread->affinity_policy, "Ignore") || host_is_selected(host, spec)) &&
	       !(text_equal(spread->taints_policy, "Honor") &&
	         untolerated_taint(host->node->taints, spec->tolerations));
}

static size_t eligible_domains(const struct surroundings *surroundings, const struct task *task,
                               const struct spread *spread, const struct domains *domains)
{
	struct node_policy policy = {
		.filters = (text_equal(spread->affinity_policy, "Ignore") ? 0 : FILTER_SELECTORS) |
	               (text_equal(spread->taints_policy, "Honor") ? FILTER_TAINTS : 0)};
	const host_list *hosts = matching_hosts(surroundings->world, &policy,
	                                        &(struct pod_shape){.spec = task->shape->spec});
	if (hosts->count == surroundings->world->hosts.count)
		return domains->count;
	bool *is_counted = NEW_ARRAY(surroundings->arena, bool, domains->count + 1);
	size_t count = 0;
	EACH(host, *hosts) {
		uint32_t domain = domains->of_host[host->index];
		count += domain && !is_counted[domain];
		is_counted[domain] = true;
	}
	return count;
}

static struct constraint spread_constraint(const struct surroundings *surroundings,
                                           const struct task *task, const struct spread *spread)
{
	struct constraint constraint = {.type = SPREADS,
	                                .key = spread->topology_key,
	                                .counts_itself = selector_matches(spread->pods, task->labels),
	                                .max_skew = spread->max_skew,
	                                .min_domains = spread->min_domains};
	constraint = over_domains(surroundings, constraint);
	constraint.eligible = eligible_domains(surroundings, task, spread, constraint.domains);
	task_list neighbours = pods_to_count(surroundings, spread->pods, false);
	EACH(other, neighbours) {
		const struct host *host = whereabouts(surroundings, task, other, false);
		if (host && other->work->tenancy == task->work->tenancy && other->state != TASK_RELEASING &&
		    selector_matches(spread->pods, other->labels) &&
		    shares_labels(spread->match_label_keys, task, other) &&
		    spread_covers(spread, task, host))
			count_pod(surroundings->arena, &constraint, host);
	}
	find_fewest(&constraint);
	return constraint;
}

constraint_list constraints_for(const struct surroundings *surroundings, const struct task *task)
{
	constraint_list constraints = {0};
	if (surroundings->policy->filters & FILTER_POD_AFFINITY) {
		add_terms(surroundings, task, true, &constraints);
		add_terms(surroundings, task, false, &constraints);
		add_repellers(surroundings, task, &constraints);
	}
	if (surroundings->policy->filters & FILTER_SPREAD)
		EACH_AT(spread, task->shape->spec->spreads)
			PUSH(surroundings->arena, constraints, spread_constraint(surroundings, task, spread));
	return constraints;
}

static bool allows(const struct constraint *constraint, const struct host *host)
{
	uint32_t domain = constraint->domains->of_host[host->index];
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

const struct constraint *constraint_against(constraint_list constraints, const struct host *host)
{
	EACH_AT(constraint, constraints)
		if (!allows(constraint, host))
			return constraint;
	return NULL;
}

void constraints_note_placed(struct arena *arena, constraint_list constraints,
                             const struct host *host)
{
	EACH_AT(constraint, constraints) {
		if (constraint->counts_itself)
			count_pod(arena, constraint, host);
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
