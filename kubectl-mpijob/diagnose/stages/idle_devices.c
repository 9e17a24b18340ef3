#include "kubectl-mpijob/diagnose/stages/idle_devices.h"

#include "core/base/text.h"
#include "rules/model/requests.h"
#include "rules/nodes/packing.h"

bool cause_is_quota(enum cause_id id)
{
	return id == CAUSE_QUEUE_CAPABILITY || id == CAUSE_QUEUE_DESERVED || id == CAUSE_KUEUE_QUOTA ||
	       id == CAUSE_NAMESPACE_QUOTA;
}

static bool asks_for(struct findings *findings, const struct cause *cause, int dimension)
{
	const struct job_state *job_state = findings->job_state;
	const char *name = findings->world->dimensions.names[dimension];
	EACH(task, job_state->tasks)
		if (demand_amount(task->shape->demand, dimension) > 0)
			return true;
	return text_ends(cause->resource, name) ||
	       (job_state->job && resources_get(job_demand(findings->arena, job_state->job), name) > 0);
}

static void note_idle(struct findings *findings, struct cause *cause, int dimension)
{
	double idle = 0;
	size_t nodes = 0;
	EACH(node_state, findings->world->node_states) {
		const struct cluster_node *node = node_state->node;
		double room = node_room(node_state, dimension, false);
		bool is_down = object_condition(&node->meta, "Ready") && !object_is(&node->meta, "Ready");
		if (room < EPSILON || node->cordoned || is_down)
			continue;
		idle += dimension_units(dimension, room);
		nodes++;
	}
	if (nodes)
		add_detail(findings, cause, "meanwhile %s %s idle on %zu node%s; see explain capacity",
		           say_amount(findings, findings->world->dimensions.names[dimension], idle),
		           idle == 1 ? "is" : "are", nodes, plural(nodes));
}

void note_idle_devices(struct findings *findings)
{
	const struct world *world = findings->world;
	if (!snapshot_covers(world->snapshot, KIND_POD, NULL) || world->snapshot->assembled)
		return;
	EACH(cause, findings->diagnosis->causes) {
		if (!cause_is_quota(cause->id))
			continue;
		for (int d = 0; d < world->dimensions.count; d++)
			if (resource_is_accelerator(world->dimensions.names[d]) && asks_for(findings, cause, d))
				note_idle(findings, cause, d);
		return;
	}
}
