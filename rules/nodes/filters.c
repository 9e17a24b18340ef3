#include "rules/nodes/filters.h"

#include "core/base/text.h"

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

bool node_is_selected(const struct node_state *node_state, const struct pod_spec *spec)
{
	const struct object *node = &node_state->node->meta;
	EACH_AT(label, spec->node_selector)
		if (!text_equal(label_value(node->labels, label->key), label->value))
			return false;
	EACH_AT(term, spec->node_terms)
		if (term_holds(term, node))
			return true;
	return !spec->node_terms.items;
}

int node_lacks(const struct node_state *node_state, const struct pod_shape *shape)
{
	EACH_AT(part, shape->demand)
		if (part->amount > 0 && node_state->allocatable.at[part->dimension] <= 0)
			return part->dimension;
	return NO_DIMENSION;
}

enum mismatch node_mismatch(const struct node_policy *policy, const struct node_state *node_state,
                            const struct pod_shape *shape)
{
	static const struct taint cordon = {"node.kubernetes.io/unschedulable", NULL, "NoSchedule"};
	const struct pod_spec *spec = shape->spec;
	if (policy->scope && policy->scope->unseen.count &&
	    map_get_at(&policy->scope->unseen, node_state))
		return NODE_IS_HIDDEN;
	if (node_lacks(node_state, shape) != NO_DIMENSION)
		return NODE_LACKS_RESOURCE;
	if (policy->filters & FILTER_SELECTORS && !node_is_selected(node_state, spec))
		return NODE_NOT_SELECTED;
	if (policy->admits && !policy->admits(policy->context, node_state))
		return NODE_IN_OTHER_GROUP;
	if (policy->filters & FILTER_CORDONS && node_state->node->cordoned &&
	    untolerated_taint((taint_span){&cordon, 1}, spec->tolerations))
		return NODE_IS_CORDONED;
	if (policy->filters & FILTER_TAINTS &&
	    untolerated_taint(node_state->node->taints, spec->tolerations))
		return NODE_IS_TAINTED;
	return NODE_MATCHES;
}

const node_state_list *matching_nodes(struct world *world, const struct node_policy *policy,
                                      const struct pod_shape *shape)
{
	/* Equal selectors and tolerations are pooled at one address. */
	struct {
		struct node_policy policy;
		const void *selector, *terms, *tolerations;
		uint64_t dimensions;
	} key = {*policy, shape->spec->node_selector.items, shape->spec->node_terms.items,
	         shape->spec->tolerations.items, 0};
	EACH_AT(part, shape->demand)
		key.dimensions |= part->amount > 0 ? BIT(part->dimension) : 0;
	const node_state_list *node_states = map_get_bytes(&world->candidates, &key, sizeof(key));
	if (node_states)
		return node_states;
	struct arena scratch = {0};
	node_state_list found = {0};
	EACH(node_state, world->node_states)
		if (node_mismatch(policy, node_state, shape) == NODE_MATCHES)
			PUSH(&scratch, found, node_state);
	found.items = (void *)pool_bytes(&world->pool, found.items, found.count * sizeof(void *));
	node_states = pool_bytes(&world->pool, &found, sizeof(found));
	arena_release(&scratch);
	*map_slot_bytes(world->arena, &world->candidates, arena_copy(world->arena, &key, sizeof(key)),
	                sizeof(key)) = (void *)node_states;
	return node_states;
}

const char *missing_claim(const struct world *world, const struct task *task)
{
	const char *namespace = task->job_state->namespace;
	EACH(name, task->shape->spec->claims)
		if (snapshot_lacks(world->snapshot, KIND_CLAIM, namespace, name))
			return name;
	return NULL;
}
