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
                         const struct task *owner, const char *namespace)
{
	if (!term->namespaces.count && !term->namespace_selector.items)
		return text_equal(namespace, owner->work->namespace);
	const struct object *object = snapshot_find(world->snapshot, KIND_NAMESPACE, NULL, namespace);
	return strings_have(term->namespaces, namespace) ||
	       selector_matches(term->namespace_selector, object ? object->labels : (label_set){0});
}

static bool term_matches(const struct world *world, const struct pod_term *term,
                         const struct task *owner, const struct task *other)
{
	return term_reaches(world, term, owner, other->work->namespace) &&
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

static size_t *counter_for(struct arena *arena, struct constraint *constraint,
                           const struct host *host)
{
	const char *domain = host ? label_value(host->node->meta.labels, constraint->key) : NULL;
	size_t *count = map_get(&constraint->by_domain, domain);
	if (domain && !count) {
		count = NEW(arena, size_t);
		map_put(arena, &constraint->by_domain, domain, count);
		PUSH(arena, constraint->counts, count);
	}
	return count;
}

static void count_pod(struct arena *arena, struct constraint *constraint, const struct host *host)
{
	size_t *count = counter_for(arena, constraint, host);
	if (count) {
		++*count;
		constraint->total++;
	}
}

static void find_fewest(struct constraint *constraint)
{
	bool too_few_domains = (int64_t)constraint->counts.count < constraint->min_domains;
	constraint->fewest = too_few_domains ? 0 : SIZE_MAX;
	EACH(count, constraint->counts)
		constraint->fewest = LESSER(constraint->fewest, *count);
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
		bool is_local = !term->namespaces.count && !term->namespace_selector.items;
		task_list others =
			is_local ? world_tenancy(world, task->work->namespace)->tasks : world->tasks;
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
	EACH(other, surroundings->world->repellers) {
		const struct host *host = whereabouts(surroundings, task, other, false);
		EACH_AT(term, other->shape->spec->anti_affinity) {
			if (!host || !term_matches(surroundings->world, term, other, task))
				continue;
			size_t at = first;
			while (at < constraints->count &&
			       !text_equal(constraints->items[at].key, term->topology_key))
				at++;
			if (at == constraints->count)
				PUSH(surroundings->arena, *constraints,
				     (struct constraint){.type = REPELS, .key = term->topology_key});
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

static struct constraint spread_constraint(const struct surroundings *surroundings,
                                           const struct task *task, const struct spread *spread)
{
	struct constraint constraint = {.type = SPREADS,
	                                .key = spread->topology_key,
	                                .counts_itself = selector_matches(spread->pods, task->labels),
	                                .max_skew = spread->max_skew,
	                                .min_domains = spread->min_domains};
	EACH(host, surroundings->world->hosts)
		if (spread_covers(spread, task, host))
			counter_for(surroundings->arena, &constraint, host);
	task_list neighbours = world_tenancy(surroundings->world, task->work->namespace)->tasks;
	EACH(other, neighbours) {
		const struct host *host = whereabouts(surroundings, task, other, false);
		if (host && other->state != TASK_RELEASING &&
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
	const char *domain = label_value(host->node->meta.labels, constraint->key);
	if (!domain)
		return constraint->type == REPELS;
	const size_t *counter = map_get(&constraint->by_domain, domain);
	size_t count = counter ? *counter : 0;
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
