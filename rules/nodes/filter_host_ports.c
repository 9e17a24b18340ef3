#include "core/base/text.h"
#include "rules/nodes/filters.h"

bool ports_clash(const struct pod_spec *a, const struct pod_spec *b)
{
	EACH_AT(mine, a->host_ports)
		EACH_AT(theirs, b->host_ports)
			if (mine->number == theirs->number && text_equal(mine->protocol, theirs->protocol) &&
			    (text_equal(mine->address, theirs->address) ||
			     text_equal(mine->address, "0.0.0.0") || text_equal(theirs->address, "0.0.0.0")))
				return true;
	return false;
}

static bool ports_are_free(const struct packing *packing, const struct task *task,
                           const struct node_state *node_state)
{
	const struct pod_spec *spec = task->shape->spec;
	if (!spec->host_ports.count)
		return true;
	EACH(other, packing->on_trial)
		if (other->trial_node == node_state && ports_clash(spec, other->shape->spec))
			return false;
	EACH(other, node_state->tasks)
		if (sees_bound_pods(packing, &host_port_filter) && ports_clash(spec, other->shape->spec))
			return false;
	return true;
}

const struct node_filter host_port_filter = {
	.key = "a host port",
	.cause = CAUSE_NODES_FULL,
	.cleared_by = CLEARED_BY_EVICTION,
	.has_room = ports_are_free,
};
