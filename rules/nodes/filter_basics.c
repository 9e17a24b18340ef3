/* The filters that read only the node, the pod and the scheduler's policy. */

#include "core/base/text.h"
#include "rules/nodes/filters.h"

static bool term_holds(const struct node_term *term, const struct object *node)
{
	EACH_AT(field, term->fields)
		if (!requirement_holds(field, text_equal(field->key, "metadata.name") ? node->name : NULL))
			return false;
	return term->labels.count + term->fields.count && selector_matches(term->labels, node->labels);
}

bool scope_selects(const struct node_scope *scope, const struct node_state *node_state)
{
	EACH_AT(label, scope->any_of)
		if (text_equal(label_value(node_state->node->meta.labels, label->key), label->value))
			return true;
	return !scope->any_of.count;
}

bool node_terms_hold(node_term_span terms, const struct node_state *node_state)
{
	EACH_AT(term, terms)
		if (term_holds(term, &node_state->node->meta))
			return true;
	return !terms.items;
}

bool node_is_selected(const struct node_state *node_state, const struct pod_spec *spec)
{
	const struct object *node = &node_state->node->meta;
	EACH_AT(label, spec->node_selector)
		if (!text_equal(label_value(node->labels, label->key), label->value))
			return false;
	return node_terms_hold(spec->node_terms, node_state);
}

static bool is_seen(const struct node_query *query, const struct node_state *node_state)
{
	const struct node_scope *scope = query->policy->scope;
	return !scope || !scope->unseen.count || !map_get_at(&scope->unseen, node_state);
}

const struct node_filter scope_filter = {
	.key = "scope",
	.cause = CAUSE_NO_MATCHING_NODE,
	.suits = is_seen,
};

static bool offers_resources(const struct node_query *query, const struct node_state *node_state)
{
	EACH_AT(part, query->task->shape->demand)
		if (part->amount > 0 && node_state->allocatable.at[part->dimension] <= 0)
			return false;
	return true;
}

static struct filter_inputs resources_asked(const struct task *task)
{
	uint64_t asked = 0;
	EACH_AT(part, task->shape->demand)
		asked |= part->amount > 0 ? BIT(part->dimension) : 0;
	return (struct filter_inputs){asked, 0};
}

const struct node_filter resource_filter = {
	.key = "resources",
	.cause = CAUSE_NO_MATCHING_NODE,
	.suits = offers_resources,
	.inputs = resources_asked,
};

static bool is_selected(const struct node_query *query, const struct node_state *node_state)
{
	return node_is_selected(node_state, query->task->shape->spec);
}

static struct filter_inputs selectors(const struct task *task)
{
	const struct pod_spec *spec = task->shape->spec;
	return (struct filter_inputs){(uintptr_t)spec->node_selector.items,
	                              (uintptr_t)spec->node_terms.items};
}

const struct node_filter selector_filter = {
	.key = "selectors",
	.cause = CAUSE_NO_MATCHING_NODE,
	.suits = is_selected,
	.inputs = selectors,
};

static bool is_in_group(const struct node_query *query, const struct node_state *node_state)
{
	return !query->policy->admits || query->policy->admits(query->policy->context, node_state);
}

const struct node_filter node_group_filter = {
	.key = "node groups",
	.cause = CAUSE_NO_MATCHING_NODE,
	.suits = is_in_group,
};

static struct filter_inputs tolerations(const struct task *task)
{
	return (struct filter_inputs){(uintptr_t)task->shape->spec->tolerations.items, 0};
}

static bool is_open(const struct node_query *query, const struct node_state *node_state)
{
	static const struct taint cordon = {"node.kubernetes.io/unschedulable", NULL, "NoSchedule"};
	return !node_state->node->cordoned ||
	       !untolerated_taint((taint_span){&cordon, 1}, query->task->shape->spec->tolerations);
}

const struct node_filter cordon_filter = {
	.key = "cordons",
	.cause = CAUSE_NO_MATCHING_NODE,
	.suits = is_open,
	.inputs = tolerations,
};

static bool is_tolerated(const struct node_query *query, const struct node_state *node_state)
{
	return !untolerated_taint(node_state->node->taints, query->task->shape->spec->tolerations);
}

const struct node_filter taint_filter = {
	.key = "taints",
	.cause = CAUSE_NO_MATCHING_NODE,
	.suits = is_tolerated,
	.inputs = tolerations,
};
