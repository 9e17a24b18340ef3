/* What could keep a job's pods off the nodes, and is not recomputed. */

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/evidence.h"
#include "kubectl-mpijob/diagnose/stages/placement.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_plugins.h"
#include "rules/kube_scheduler/cycle.h"
#include "rules/volcano/installation.h"
#include "rules/volcano/usage.h"

static bool asks_for(const struct task *task, const char *prefix)
{
	EACH_AT(container, task->shape->spec->containers)
		EACH_AT(amount, container->limits)
			if (text_starts(amount->name, prefix))
				return true;
	return false;
}

static bool any_node_is_revocable(const struct world *world)
{
	EACH(node_state, world->node_states)
		if (label_value(node_state->node->meta.labels, "volcano.sh/revocable-zone"))
			return true;
	return false;
}

static bool could_refuse(const struct world *world, const struct plugin *plugin,
                         const struct task *task)
{
	const char *name = plugin->name;
	if (text_among(name, "extender usage"))
		return true;
	if (text_equal(name, "deviceshare"))
		return asks_for(task, "volcano.sh/");
	if (text_equal(name, "numa-aware"))
		return task_annotation(task, "volcano.sh/numa-topology-policy");
	if (text_equal(name, "tdm"))
		return any_node_is_revocable(world);
	if (text_equal(name, "resource-strategy-fit"))
		return plugin_argument(plugin, "proportional");
	return text_equal(name, "drf") && plugin_is_hierarchical(plugin);
}

static void note_unmodelled(struct findings *findings, const char *what)
{
	push_gap(findings, &findings->diagnosis->unmodelled,
	         (struct gap){.what = say(findings, "%s is not modelled", what),
	                      .kind = KIND_COUNT,
	                      .is_unmodelled = true});
}

static void note_unmodelled_volcano(struct findings *findings, const struct task *task)
{
	const struct world *world = findings->world;
	const struct volcano_scheduler *scheduler =
		volcano_scheduler_named(world, task_scheduler(task));
	EACH_AT(plugin, scheduler->config.plugins)
		if (could_refuse(world, plugin, task))
			note_unmodelled(findings, say(findings, "Volcano's %s plugin", plugin->name));
	if (task->gang && task->gang->group->has_network_topology)
		note_unmodelled(findings, "its networkTopology");
	if (scheduler->deployment &&
	    deployment_flag(&findings->world->cycle, scheduler->deployment, "plugins-dir"))
		note_unmodelled(findings, "whatever Volcano loads from --plugins-dir");
	if (scheduler->is_sharded)
		note_unmodelled(findings, "Volcano's sharding of the nodes");
}

static void note_unmodelled_volumes(struct findings *findings, const struct task *task)
{
	const char *message = task->pod ? scheduler_message(findings) : NULL;
	if (task->shape->spec->claims.count)
		was_read(findings, &findings->diagnosis->unmodelled, KIND_CLAIM, false);
	if (task->shape->spec->claims.count && !missing_claim(findings->world, task) &&
	    (text_contains(message, "olume") || text_contains(message, "laim")))
		note_unmodelled(findings, "the binding of its volumes");
	if (task->shape->spec->device_claims.count)
		note_unmodelled(findings, "the allocation of its ResourceClaims");
}

void note_unmodelled_placement(struct findings *findings)
{
	struct world *world = findings->world;
	const struct pod_shape *last = NULL;
	EACH(task, findings->job_state->tasks) {
		if ((task->pod && task->pod->node_name) || task->shape == last)
			continue;
		last = task->shape;
		struct scheduler_match match = scheduler_of(world, task);
		was_read(findings, &findings->diagnosis->unread, KIND_NODE, true);
		was_read(findings, &findings->diagnosis->unread, KIND_POD, true);
		note_unmodelled_volumes(findings, task);
		note_unmodelled_scheduler_plugins(findings, task);
		if (match.kind == SCHEDULER_VOLCANO)
			note_unmodelled_volcano(findings, task);
		if (match.kind == SCHEDULER_FOREIGN && !coscheduled_gang(world, task) &&
		    !missing_coscheduling_group(world, task))
			add_gap(findings, &findings->diagnosis->unread,
			        say(findings, "scheduler \"%s\" is not modelled", task_scheduler(task)), NULL);
	}
	if (last && world->dimensions.overflowed)
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "resources past the first %d names are not modelled", MAX_DIMENSIONS),
		        NULL);
}
