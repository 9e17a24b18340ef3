#include "rules/nodes/filters.h"

#include "core/text.h"

static bool term_holds(const struct node_term *term, const struct object *node)
{
	EACH_AT(field, term->fields)
		if (!requirement_holds(field, text_equal(field->key, "metadata.name") ? node->name : NULL))
			return false;
	return term->labels.count + term->fields.count && selector_matches(term->labels, node->labels);
}

bool scope_selects(const struct node_scope *scope, const struct host *host)
{
	EACH_AT(label, scope->any_of)
		if (text_equal(label_value(host->node->meta.labels, label->key), label->value))
			return true;
	return !scope->any_of.count;
}

bool host_is_selected(const struct host *host, const struct pod_spec *spec)
{
	const struct object *node = &host->node->meta;
	EACH_AT(label, spec->node_selector)
		if (!text_equal(label_value(node->labels, label->key), label->value))
			return false;
	EACH_AT(term, spec->node_terms)
		if (term_holds(term, node))
			return true;
	return !spec->node_terms.items;
}

int host_lacks(const struct host *host, const struct pod_shape *shape)
{
	EACH_AT(part, shape->demand)
		if (part->amount > 0 && host->allocatable.at[part->dimension] <= 0)
			return part->dimension;
	return NO_DIMENSION;
}

enum mismatch host_mismatch(const struct node_policy *policy, const struct host *host,
                            const struct pod_shape *shape)
{
	static const struct taint cordon = {"node.kubernetes.io/unschedulable", NULL, "NoSchedule"};
	const struct pod_spec *spec = shape->spec;
	if (policy->scope && policy->scope->unseen.count && map_get_at(&policy->scope->unseen, host))
		return HOST_HIDDEN;
	if (host_lacks(host, shape) != NO_DIMENSION)
		return HOST_LACKS_RESOURCE;
	if (policy->filters & FILTER_SELECTORS && !host_is_selected(host, spec))
		return HOST_NOT_SELECTED;
	if (policy->admits && !policy->admits(policy->context, host))
		return HOST_IN_OTHER_GROUP;
	if (policy->filters & FILTER_CORDONS && host->node->cordoned &&
	    untolerated_taint((taint_span){&cordon, 1}, spec->tolerations))
		return HOST_CORDONED;
	if (policy->filters & FILTER_TAINTS && untolerated_taint(host->node->taints, spec->tolerations))
		return HOST_TAINTED;
	return HOST_MATCHES;
}

const host_list *matching_hosts(struct world *world, const struct node_policy *policy,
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
	const host_list *hosts = map_get_bytes(&world->candidates, &key, sizeof(key));
	if (hosts)
		return hosts;
	struct arena scratch = {0};
	host_list found = {0};
	EACH(host, world->hosts)
		if (host_mismatch(policy, host, shape) == HOST_MATCHES)
			PUSH(&scratch, found, host);
	found.items = (void *)pool_bytes(&world->pool, found.items, found.count * sizeof(void *));
	hosts = pool_bytes(&world->pool, &found, sizeof(found));
	arena_release(&scratch);
	*map_slot_bytes(world->arena, &world->candidates, arena_copy(world->arena, &key, sizeof(key)),
	                sizeof(key)) = (void *)hosts;
	return hosts;
}

const char *missing_claim(const struct world *world, const struct task *task)
{
	const char *namespace = task->work->namespace;
	EACH(name, task->shape->spec->claims)
		if (snapshot_lacks(world->snapshot, KIND_CLAIM, namespace, name))
			return name;
	return NULL;
}
