/* Node selectors and affinity that no labels can satisfy. */

#include "core/base/text.h"
#include "rules/pod/parts.h"

/* The search is quadratic, so it leaves out terms and value lists longer than people write. */
enum { MOST_REQUIREMENTS = 32, MOST_CANDIDATES = 64 };

#define POOL_AFFINITY(values) \
	"nodeSelector: {pool: a100}\naffinity:\n  nodeAffinity:\n" \
	"    requiredDuringSchedulingIgnoredDuringExecution:\n      nodeSelectorTerms:\n" \
	"      - matchExpressions:\n        - {key: pool, operator: In, values: [" values "]}\n"

static const struct rule contradictory_node_selection = {
	.id = "contradictory-node-selection",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "no node can satisfy a pod's nodeSelector and required affinity",
	.why = "A node must match the whole nodeSelector, and every expression of at least one "
		   "affinity term. A label has one value, so two demands on it can exclude each other, and "
		   "the pod stays Pending. If another term can still hold, this is a warning.",
	.frame = IN_WORKER_POD,
	.bad = POOL_AFFINITY("h100"),
	.good = POOL_AFFINITY("a100, h100"),
};

rule_set contradiction_rules = {&contradictory_node_selection, NULL};

/* `value` is NULL for a node without the label. */
static bool term_allows(selector term, const char *key, const char *value)
{
	EACH_AT(requirement, term)
		if (text_equal(requirement->key, key) && !requirement_holds(requirement, value))
			return false;
	return true;
}

static bool allows_any_of(selector term, const char *key, struct strings values)
{
	if (values.count > MOST_CANDIDATES)
		return true;
	EACH(value, values)
		if (term_allows(term, key, value))
			return true;
	return false;
}

/* Whether some whole number is above every Gt and below every Lt. */
static bool bounds_leave_room(selector term, const char *key)
{
	int64_t above = INT64_MIN, below = INT64_MAX;
	EACH_AT(requirement, term) {
		int64_t bound;
		if (!text_equal(requirement->key, key) || !text_among(requirement->operator_name, "Gt Lt"))
			continue;
		if (requirement->values.count != 1 ||
		    !text_to_integer(requirement->values.items[0], &bound))
			return false;
		if (text_equal(requirement->operator_name, "Gt"))
			above = GREATER(above, bound);
		else
			below = LESSER(below, bound);
	}
	return above < below && above + 1 < below;
}

static bool can_hold(selector term, const struct requirement *requirement)
{
	const char *name = requirement->operator_name;
	if (text_equal(name, "In"))
		return allows_any_of(term, requirement->key, requirement->values);
	if (text_equal(name, "DoesNotExist"))
		return term_allows(term, requirement->key, NULL);
	return !text_among(name, "Gt Lt") || bounds_leave_room(term, requirement->key);
}

/* Why a term matches no node. */
struct conflict {
	const struct node *node;
	const char *problem, *hint;
};

static struct conflict find_conflict(struct arena *arena, label_set selected,
                                     const struct node_term *term, const struct node *node)
{
	if (!term->labels.count && !term->fields.count)
		return (struct conflict){node, "an empty affinity term matches no node",
		                         "give it matchExpressions, or remove it"};
	if (term->labels.count > MOST_REQUIREMENTS || selected.count > MOST_REQUIREMENTS)
		return (struct conflict){0};
	/* From the last, which is the one that contradicts what came before. */
	for (size_t i = term->labels.count; i-- > 0;) {
		const struct requirement *requirement = &term->labels.items[i];
		const char *value = label_value(selected, requirement->key);
		if (value ? requirement_holds(requirement, value) : can_hold(term->labels, requirement))
			continue;
		const struct node *item = node_item(node_get(node, "matchExpressions"), i);
		const char *text = requirement_text(arena, requirement);
		if (value)
			return (struct conflict){
				item,
				arena_printf(arena, "affinity \"%s\" contradicts the nodeSelector \"%s=%s\"", text,
			                 requirement->key, value),
				"a node must match both, so keep only the one you mean"};
		if (!can_hold((selector){requirement, 1}, requirement))
			return (struct conflict){item,
			                         arena_printf(arena, "affinity \"%s\" matches no node", text),
			                         "Gt and Lt compare with a whole number"};
		return (struct conflict){
			item, arena_printf(arena, "affinity \"%s\" contradicts the rest of its term", text),
			"all expressions of a term must hold; for \"either\", list the values in one In"};
	}
	return (struct conflict){0};
}

void check_contradictions(struct pod_check *check)
{
	struct arena *arena = check->review->arena;
	const struct pod_spec *spec = check->role->spec;
	const struct node *node = node_first(
		node_find(check->spec, "affinity.nodeAffinity."
	                           "requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"));
	LIST(struct conflict) conflicts = {0};
	for (size_t i = 0; node && i < spec->node_terms.count; i++, node = node->next) {
		struct conflict conflict =
			find_conflict(arena, spec->node_selector, &spec->node_terms.items[i], node);
		if (conflict.problem)
			PUSH(arena, conflicts, conflict);
	}
	check->rule = &contradictory_node_selection;
	EACH_AT(conflict, conflicts) {
		struct finding *finding = refuse(check, conflict->node, "%s", conflict->problem);
		hint(check->review, "%s", conflict->hint);
		if (conflicts.count < spec->node_terms.count)
			finding->severity = SEVERITY_WARNING;
	}
}
