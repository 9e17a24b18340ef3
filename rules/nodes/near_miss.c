#include "rules/nodes/near_miss.h"

#include "core/base/text.h"

const struct node_state *node_out_for(const struct world *world, const struct node_policy *policy,
                                      const struct pod_shape *shape, enum mismatch reason)
{
	EACH(node_state, world->node_states)
		if (node_mismatch(policy, node_state, shape) == reason)
			return node_state;
	return NULL;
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
