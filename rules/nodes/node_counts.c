#include "rules/nodes/node_counts.h"

#include "core/base/text.h"

filter_count_list count_nodes(struct arena *arena, const struct node_query *query)
{
	filter_count_list counts = {0};
	size_t left = query->world->node_states.count;
	struct arena scratch = {0};
	bool *is_out = NEW_ARRAY(&scratch, bool, left);
	EACH_FILTER(filter, query->policy) {
		const struct node_state *first_out = NULL;
		EACH(node_state, query->world->node_states) {
			if (!filter->suits || is_out[node_state->index] || filter->suits(query, node_state))
				continue;
			is_out[node_state->index] = true;
			first_out = first_out ? first_out : node_state;
			left--;
		}
		if (first_out)
			PUSH(arena, counts, (struct filter_count){filter, first_out, left});
	}
	arena_release(&scratch);
	return counts;
}

bool suits_node_out_of_scope(const struct node_query *query)
{
	const struct node_scope *scope = query->policy->scope;
	struct node_policy everywhere = *query->policy;
	everywhere.scope = NULL;
	EACH(node_state, query->world->node_states)
		if (scope && !scope_selects(scope, node_state) &&
		    !filter_against(&(struct node_query){query->world, &everywhere, query->task},
		                    node_state))
			return true;
	return false;
}

const char *rarest_resource(const struct world *world, const struct pod_shape *shape)
{
	const char *rarest = NULL;
	size_t fewest = SIZE_MAX;
	EACH_AT(part, shape->demand) {
		size_t offering = 0;
		EACH(node_state, world->node_states)
			offering += node_state->allocatable.at[part->dimension] > 0;
		if (part->amount > 0 && offering <= fewest) {
			fewest = offering;
			rarest = world->dimensions.names[part->dimension];
		}
	}
	return rarest;
}

static bool any_node_has(const struct world *world, const struct label *label)
{
	EACH(node_state, world->node_states)
		if (text_equal(label_value(node_state->node->meta.labels, label->key), label->value))
			return true;
	return false;
}

struct near_label find_near_label(const struct world *world, const struct pod_shape *shape)
{
	EACH_AT(asked, shape->spec->node_selector) {
		struct suggestion value = {.typed = asked->value}, key = {.typed = asked->key};
		if (any_node_has(world, asked))
			continue;
		EACH(node_state, world->node_states) {
			EACH_AT(label, node_state->node->meta.labels) {
				if (text_equal(label->key, asked->key))
					suggestion_offer(&value, label->value);
				else if (text_equal(label->value, asked->value))
					suggestion_offer(&key, label->key);
			}
		}
		if (value.best && !value.tied)
			return (struct near_label){asked, {asked->key, value.best}};
		if (key.best)
			return (struct near_label){asked, {key.best, asked->value}};
	}
	return (struct near_label){0};
}
